belay_layer(os LIBRARIES ${CMAKE_DL_LIBS})
