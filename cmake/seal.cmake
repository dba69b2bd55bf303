# Makes the inline functions and templates of an object file local to it, so that no other object is linked to them.
# Usage: cmake -DOBJECT=FILE -DNM=PROGRAM -DOBJCOPY=PROGRAM -P seal.cmake
execute_process(COMMAND ${NM} -P --defined-only ${OBJECT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+ [VW] " weak "${symbols}")
list(TRANSFORM weak REPLACE " . $" "")
list(JOIN weak "\n" weak)
file(WRITE ${OBJECT}.weak "${weak}\n")
execute_process(COMMAND ${OBJCOPY} --localize-symbols=${OBJECT}.weak ${OBJECT} COMMAND_ERROR_IS_FATAL ANY)
