# The kernels alone, with Google Benchmark (Debian: libbenchmark-dev; conda-forge: benchmark). One program a level:
#   cmake -S bench/micro -B build/micro && cmake --build build/micro -t micro_avx2 && build/micro/micro_avx2
cmake_minimum_required(VERSION 3.20)
project(earcore_micro LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
find_package(benchmark REQUIRED)
add_subdirectory(../.. earcore EXCLUDE_FROM_ALL)
foreach(level IN LISTS EARCORE_LEVELS)
  add_executable(micro_${level} kernels.cpp)
  target_include_directories(micro_${level} SYSTEM PRIVATE ../../cpp/third_party/nanoflann)
  target_link_libraries(micro_${level} PRIVATE earcore::${level} benchmark::benchmark_main)
endforeach()
