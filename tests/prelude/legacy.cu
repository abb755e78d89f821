// What toolkits up to CUDA 11 accepted, and newer ones do not.

texture<float, 2, cudaReadModeElementType> heights;
texture<uchar4, cudaTextureType1D, cudaReadModeNormalizedFloat> colours;
surface<void, cudaSurfaceType2D> canvas;

__global__ void paint(float *out) {
    register float height = tex2D(heights, threadIdx.x, threadIdx.y);
    float4 colour = tex1Dfetch(colours, threadIdx.x);
    if (__any(height > 0)) *out = __shfl_down(colour.w, 1);
    surf2Dwrite(height, canvas, 4 * threadIdx.x, threadIdx.y);
}

void run(cudaArray *array, float *out) {
    heights.filterMode = cudaFilterModeLinear;
    cudaBindTextureToArray(heights, array, cudaCreateChannelDesc<float>());
    paint<<<1, 32>>>(out);
    cudaThreadSynchronize();
    cudaUnbindTexture(heights);
}
