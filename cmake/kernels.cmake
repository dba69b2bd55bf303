# A kernel source is compiled once for each instruction set, inside namespace scree::SCREE_ISA.
set(SCREE_ISAS baseline)
if(SCREE_QUICK_KERNELS)
  add_compile_definitions(SCREE_QUICK_KERNELS)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND SCREE_ISAS avx2)
endif()

# scree_add_kernels(<target> SOURCES <files> [LIBRARIES <targets>] [DEFINITIONS <macros>])
function(scree_add_kernels target)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;DEFINITIONS" ${ARGN})
  foreach(isa IN LISTS SCREE_ISAS)
    set(objects ${target}_${isa})
    add_library(${objects} OBJECT ${ARG_SOURCES})
    scree_target_options(${objects})
    set_target_properties(${objects} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${objects} PRIVATE scree_simd ${ARG_LIBRARIES})
    target_compile_definitions(${objects} PRIVATE SCREE_ISA=${isa} ${ARG_DEFINITIONS})
    if(isa STREQUAL "baseline")
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    else()
      target_compile_options(${objects} PRIVATE "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mbmi;-mpopcnt>")
      if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # Left to its generic tuning, GCC copies lanes in halves and clears them with string instructions.
        target_compile_options(${objects} PRIVATE -mtune=skylake -fno-gnu-unique
          "$<$<VERSION_GREATER_EQUAL:${CMAKE_CXX_COMPILER_VERSION},12>:-mmove-max=256;-mstore-max=256>")
      endif()
      _scree_link_sealed(${target} ${objects} ${isa})
    endif()
  endforeach()
endfunction()

# A linker keeps one copy of each inline function. Were that the AVX2 copy of, say, std::sort, it would crash an older
# CPU. So the objects are merged into one, and every symbol outside the instruction set's namespace is made local.
# Where the tools for that are missing, the baseline objects still come first on the link line.
function(_scree_link_sealed target objects isa)
  # CMAKE_LINKER may be lld, which cannot dissolve the groups that inline functions come in.
  find_program(SCREE_GNU_LINKER ld.bfd)
  mark_as_advanced(SCREE_GNU_LINKER)
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR NOT CMAKE_OBJCOPY OR NOT SCREE_GNU_LINKER)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    return()
  endif()
  string(LENGTH ${isa} length)
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${objects}_sealed.o)
  set(files "$<FILTER:$<TARGET_OBJECTS:${objects}>,EXCLUDE,[.][gp]ch$>") # less any precompiled header
  add_custom_command(OUTPUT ${sealed}
    COMMAND ${SCREE_GNU_LINKER} -r --force-group-allocation -o ${sealed} ${files}
    COMMAND ${CMAKE_OBJCOPY} --wildcard "--keep-global-symbol=*${length}${isa}*" ${sealed}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
    COMMENT "Sealing the ${isa} kernels of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${sealed})
endfunction()
