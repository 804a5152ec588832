# Corrects two faults in VkFFT 1.3.4's vkFFT_Convolution.h, which only its fused convolution uses.
1i #define VKFFT_CONVOLUTION_MENDED
# In one pass, it takes a remainder by a variable that it has not set, and divides by zero.
285i temp_int.data.i = batching_localSize.data.i;
# In several, every point of a thread is multiplied by the same bin.
299i temp_int.data.i = sc->localSize[0].data.i * sc->localSize[1].data.i; if (i > 0) PfAdd(sc, &sc->combinedID, &sc->combinedID, &temp_int);
