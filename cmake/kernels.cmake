# A kernel source is compiled once for each instruction set, inside namespace scree::SCREE_ISA.
set(SCREE_ISAS baseline)
if(SCREE_QUICK_KERNELS)
  add_compile_definitions(SCREE_QUICK_KERNELS)
else()
  # The compiler is asked, since CMAKE_SYSTEM_PROCESSOR is the host's under -m32, -A ARM64 or CMAKE_OSX_ARCHITECTURES.
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
    int main() {}
    #else
    #error another CPU
    #endif" SCREE_TARGET_IS_X86_64)
  if(SCREE_TARGET_IS_X86_64)
    list(APPEND SCREE_ISAS avx2)
  endif()
endif()

# CMAKE_LINKER may be lld, which cannot dissolve the groups that inline functions come in. A cross compiler's tools
# share a prefix.
cmake_path(GET CMAKE_OBJCOPY FILENAME scree_objcopy_name)
string(REGEX MATCH "^.+-.+-" scree_tool_prefix "${scree_objcopy_name}")
find_program(SCREE_GNU_LINKER NAMES ${scree_tool_prefix}ld.bfd ld.bfd)
mark_as_advanced(SCREE_GNU_LINKER)
set(SCREE_SEAL_FORMAT)
if(CMAKE_NM AND CMAKE_OBJCOPY AND SCREE_GNU_LINKER)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(SCREE_SEAL_FORMAT ELF)
  elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(SCREE_SEAL_FORMAT COFF)
  endif()
endif()

# scree_add_kernels(<target> SOURCES <files> [LIBRARIES <targets>] [DEFINITIONS <macros>])
# A file that the target itself also compiles gets its baseline from there, fully optimised.
function(scree_add_kernels target)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;DEFINITIONS" ${ARGN})
  get_target_property(own_sources ${target} SOURCES)
  foreach(isa IN LISTS SCREE_ISAS)
    set(objects ${target}_${isa})
    set(files ${ARG_SOURCES})
    if(isa STREQUAL "baseline")
      list(REMOVE_ITEM files ${own_sources})
    endif()
    add_library(${objects} OBJECT ${files})
    scree_target_options(${objects})
    set_target_properties(${objects} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${objects} PRIVATE scree_simd ${ARG_LIBRARIES})
    target_compile_definitions(${objects} PRIVATE SCREE_ISA=${isa} ${ARG_DEFINITIONS})
    scree_limit_searches(${objects})
    if(isa STREQUAL "avx2")
      _scree_use_avx2(${objects})
      _scree_link_sealed(${target} ${objects})
    elseif("avx2" IN_LIST SCREE_ISAS AND SCREE_SEAL_FORMAT AND NOT SCREE_TUNE_SSE2)
      # Only a CPU without AVX2 runs these.
      target_compile_definitions(${objects} PRIVATE SCREE_QUICK_KERNELS)
      scree_optimise_lightly(${objects})
      _scree_link_sealed(${target} ${objects})
    else()
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endif()
  endforeach()
endfunction()

function(_scree_use_avx2 objects)
  target_compile_options(${objects} PRIVATE "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mbmi;-mpopcnt>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Left to its generic tuning, GCC copies lanes in halves and clears them with string instructions.
    target_compile_options(${objects} PRIVATE -mtune=skylake
      "$<$<VERSION_GREATER_EQUAL:${CMAKE_CXX_COMPILER_VERSION},12>:-mmove-max=256;-mstore-max=256>")
    if(WIN32)
      # GCC takes its stack slots for lanes to be aligned, but on Windows it aligns the stack to only 16 bytes.
      target_compile_options(${objects} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
endfunction()

# A linker keeps one copy of each inline function. The AVX2 copy of, say, std::sort would crash an older CPU, and a
# lightly optimised copy would slow a newer one. So the objects are merged into one that keeps its copies to itself.
# Where the tools for that are missing, the baseline objects still come first on the link line.
function(_scree_link_sealed target objects)
  if(NOT SCREE_SEAL_FORMAT)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    return()
  endif()
  target_compile_options(${objects} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${objects}_sealed.o)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/seal.cmake)
  set(files "$<FILTER:$<TARGET_OBJECTS:${objects}>,EXCLUDE,[.][gp]ch$>") # less any precompiled header
  set(merge --force-group-allocation)
  if(SCREE_SEAL_FORMAT STREQUAL "COFF")
    set(merge --oformat=pe-bigobj-x86-64 -T ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/seal_coff.ld)
  endif()
  add_custom_command(OUTPUT ${sealed}
    COMMAND ${SCREE_GNU_LINKER} -r ${merge} -o ${sealed} ${files}
    COMMAND ${CMAKE_COMMAND} -DOBJECT=${sealed} -DFORMAT=${SCREE_SEAL_FORMAT} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
      -P ${script}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${script}
    COMMENT "Sealing ${objects}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${sealed})
endfunction()
