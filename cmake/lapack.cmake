# gaussib::lapack exists wherever a LAPACK was found. It is made on the user's machine rather than
# exported, since an installed package cannot know which LAPACK that has.

if(TARGET LAPACK::LAPACK AND NOT TARGET gaussib::lapack)
  add_library(gaussib::lapack INTERFACE IMPORTED ${gaussib_lapack_scope})
  target_sources(gaussib::lapack INTERFACE ${CMAKE_CURRENT_LIST_DIR}/linked_lapack.cpp)
  # -u pulls that file out of a static library, where nothing else refers to it.
  target_link_libraries(gaussib::lapack INTERFACE gaussib::gaussib LAPACK::LAPACK
    $<$<PLATFORM_ID:Linux>:-Wl,-u,gaussib_use_linked_lapack>)
endif()
