find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

function(earcore_add_module name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  install(TARGETS ${name} DESTINATION earcore/_core COMPONENT python)
endfunction()

earcore_add_module(_cpu ${PROJECT_SOURCE_DIR}/cpp/bindings/modules/cpu.cpp)

# The bindings include no Eigen or SIMD type, so one portable build of them serves every level.
file(GLOB binding_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/bindings/*.cpp)
add_library(earcore_bindings OBJECT ${binding_sources})
target_compile_features(earcore_bindings PRIVATE cxx_std_20)
earcore_compile_options(earcore_bindings -Os)
target_include_directories(earcore_bindings PRIVATE ${PROJECT_SOURCE_DIR}/cpp)
target_link_libraries(earcore_bindings PRIVATE pybind11::module)

foreach(level IN LISTS EARCORE_LEVELS)
  earcore_add_module(_${level} ${PROJECT_SOURCE_DIR}/cpp/bindings/modules/level.cpp)
  target_compile_definitions(_${level} PRIVATE EARCORE_MODULE=_${level})
  target_link_libraries(_${level} PRIVATE earcore_bindings earcore_${level})
endforeach()
