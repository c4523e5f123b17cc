cmake_minimum_required(VERSION 3.20)
project(earcore LANGUAGES C CXX)

option(EARCORE_PYTHON "Build the Python extension modules" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/Core.cmake)
if(EARCORE_PYTHON)
  include(cmake/Python.cmake)
endif()
