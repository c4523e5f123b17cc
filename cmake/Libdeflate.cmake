# libdeflate picks its own SIMD path at run time, so one build serves every level.
set(libdeflate_dir ${CMAKE_CURRENT_LIST_DIR}/../cpp/third_party/libdeflate)
file(GLOB_RECURSE libdeflate_sources ${libdeflate_dir}/lib/*.c)
add_library(earcore_libdeflate STATIC ${libdeflate_sources})
target_include_directories(earcore_libdeflate SYSTEM PUBLIC ${libdeflate_dir})
