# Gives one of our own targets the project's language level, warnings and floating-point rules.
function(scree_target_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8 /bigobj /fp:precise $<$<BOOL:${SCREE_WARNINGS_AS_ERRORS}>:/WX>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
      # To clang-cl, /fp:precise allows the fused multiply-adds that /arch:AVX2 brings. It warns of being overruled.
      target_compile_options(${target} PRIVATE /clang:-ffp-contract=off
        -Wno-unknown-warning-option -Wno-overriding-option -Wno-overriding-t-option)
    endif()
  else()
    # A fused multiply-add rounds once where two operations round twice, and only some CPUs have it.
    # Some dependencies add -pthread, and targets that share a precompiled header must agree on it.
    target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno -pthread
      -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Wno-psabi
      $<$<BOOL:${SCREE_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 sees overlapping copies in "text" + std::string where there are none.
    target_compile_options(${target} PRIVATE -fno-semantic-interposition -Wno-restrict)
    if(WIN32)
      # Each inline function has sections of its own, and a plain object file holds only 32,767.
      target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
      # GCC would keep values in the registers that its own copy of an inline function spares, though the linker may
      # choose the host program's copy.
      target_compile_options(${target} PRIVATE -fno-ipa-ra)
    endif()
  endif()
endfunction()

# In a flattened kernel these three searches take a third of GCC's time, and going further finds next to nothing.
function(scree_limit_searches target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE --param=max-combine-insns=2
      --param=sccvn-max-alias-queries-per-access=100 --param=dse-max-alias-queries-per-store=32)
  endif()
endfunction()

# For code that takes little of a run's time, where a higher level would only make the build longer.
function(scree_optimise_lightly target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Starts a folder whose code goes into the library. Static or shared, it is compiled to the same objects.
macro(scree_engine_folder)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
  add_compile_definitions(SCREE_BUILDING)
endmacro()
