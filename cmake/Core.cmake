# The core is built whole, once for each SIMD level. Objects of two levels never meet in one link, where their
# inline functions (Eigen's above all) would be merged.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_levels baseline avx2 avx512)
else()
  set(default_levels baseline)
endif()
set(EARCORE_LEVELS "${default_levels}" CACHE STRING "SIMD levels to build, lowest first: baseline, avx2, avx512")

set(earcore_flags_baseline "")
set(earcore_flags_avx2 -mavx2 -mfma -mbmi -mbmi2)
set(earcore_flags_avx512 ${earcore_flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # gcc 12's own AVX-512 headers set these off (gcc bug 105593).
  list(APPEND earcore_flags_avx512 -Wno-maybe-uninitialized -Wno-uninitialized)
  # Otherwise it copies a struct of AVX2 registers in halves, and each later load of one stalls.
  # Only where it optimises, since clang-tidy does not know these flags.
  foreach(flag -mmove-max=256 -mstore-max=256)
    list(APPEND earcore_flags_avx2 "$<$<CONFIG:Release,RelWithDebInfo>:${flag}>")
  endforeach()
endif()

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "earcore needs the vector extensions of gcc or clang. With Visual Studio, pass -T ClangCL.")
endif()

function(earcore_compile_options target)
  set(options ${ARGN} -Wall -Wextra)
  if(MSVC)
    list(TRANSFORM options PREPEND /clang:)
    list(APPEND options /utf-8)
  endif()
  target_compile_options(${target} PRIVATE ${options})
endfunction()

find_package(Threads REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/Libdeflate.cmake)
file(GLOB_RECURSE earcore_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/earcore/*.cpp)

foreach(level IN LISTS EARCORE_LEVELS)
  set(core earcore_${level})
  add_library(${core} STATIC ${earcore_sources})
  add_library(earcore::${level} ALIAS ${core})
  target_compile_features(${core} PUBLIC cxx_std_20)
  target_include_directories(${core} PUBLIC ${PROJECT_SOURCE_DIR}/cpp)
  target_include_directories(${core} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/cpp/third_party/eigen
                                                    ${PROJECT_SOURCE_DIR}/cpp/third_party/fast_float
                                                    ${PROJECT_SOURCE_DIR}/cpp/third_party/nanoflann)
  # Not -ffast-math: NaN marks missing depth.
  earcore_compile_options(${core} ${earcore_flags_${level}} -fno-math-errno -fno-trapping-math -ffp-contract=fast)
  target_compile_definitions(${core} PRIVATE EARCORE_LEVEL="${level}")
  target_link_libraries(${core} PUBLIC Threads::Threads PRIVATE earcore_libdeflate)
endforeach()
