# An outside project. It finds an installed Kiln, or fetches one from KILN_REPOSITORY.
cmake_minimum_required(VERSION 3.20)
project(kiln_user LANGUAGES C)

if(KILN_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(kiln)
else()
    find_package(kiln 0.1 REQUIRED)
endif()
add_executable(user ../../examples/bake_mesh.c)
target_link_libraries(user PRIVATE kiln::kiln m)
