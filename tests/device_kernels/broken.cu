#line 40 "user/broken.cu"
__global__ void broken(int* out) {
  int error;
  out[0] = missing;
}
