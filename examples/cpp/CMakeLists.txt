cmake_minimum_required(VERSION 3.20)
project(shape_of_a_dome LANGUAGES CXX)

add_subdirectory(../.. earcore EXCLUDE_FROM_ALL)
add_executable(shape_of_a_dome shape_of_a_dome.cpp)
target_link_libraries(shape_of_a_dome PRIVATE earcore::baseline)
