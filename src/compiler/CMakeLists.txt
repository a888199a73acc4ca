belay_layer(compiler STANDALONE LIBRARIES ${CMAKE_DL_LIBS})
