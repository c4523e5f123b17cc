# The parsers alone, under AddressSanitizer and UndefinedBehaviorSanitizer:
#   cmake -S cpp/fuzz -B build/fuzz && cmake --build build/fuzz && build/fuzz/fuzz_parsers [ROUNDS [SEED]]
cmake_minimum_required(VERSION 3.20)
project(earcore_fuzz LANGUAGES C CXX)

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(-O1 -g1 ${sanitizers})
add_link_options(${sanitizers})
include(../../cmake/Libdeflate.cmake)

set(parsers abs.cpp png.cpp records.cpp unpack.cpp)
list(TRANSFORM parsers PREPEND ../earcore/io/)
add_executable(fuzz_parsers fuzz_parsers.cpp ${parsers})
target_compile_features(fuzz_parsers PRIVATE cxx_std_20)
target_compile_definitions(fuzz_parsers PRIVATE _GLIBCXX_ASSERTIONS)
target_include_directories(fuzz_parsers PRIVATE ..)
target_include_directories(fuzz_parsers SYSTEM PRIVATE ../third_party/fast_float)
target_link_libraries(fuzz_parsers PRIVATE earcore_libdeflate)
