find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.0.2 CONFIG REQUIRED)

# One unit, since most of its cost is pybind11's own templates. Each file has a namespace of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE gaussib_internal)
target_compile_options(_core PRIVATE -Wall -Wextra $<$<BOOL:${GAUSSIB_OPTIMISE}>:-O2 -DNDEBUG>)
target_compile_definitions(_core PRIVATE GAUSSIB_VERSION="${PROJECT_VERSION}"
  GAUSSIB_EIGEN_VERSION="${Eigen3_VERSION}"
  GAUSSIB_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
install(TARGETS _core LIBRARY DESTINATION gaussib)
