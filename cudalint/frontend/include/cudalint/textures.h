// Textures and surfaces: objects, and the references that CUDA 12 removed.
#pragma once
#pragma clang system_header

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaResourceType {
  cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};
enum {
  cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D, cudaTextureTypeCubemap,
  cudaTextureType1DLayered, cudaTextureType2DLayered, cudaTextureTypeCubemapLayered,
  cudaSurfaceType1D = 1, cudaSurfaceType2D, cudaSurfaceType3D, cudaSurfaceTypeCubemap,
  cudaSurfaceType1DLayered, cudaSurfaceType2DLayered
};

struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };
struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct { cudaArray_t array; } array;
    struct { cudaMipmappedArray_t mipmap; } mipmap;
    struct { void *devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct {
      void *devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};
struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode, mipmapFilterMode;
  cudaTextureReadMode readMode;
  int sRGB, normalizedCoords, maxAnisotropy;
  float borderColor[4], mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

// The attributes let a kernel name a reference that is declared as a plain host variable.
template <class T, int Kind = 1, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {};
template <class T, int Kind = 1> struct __attribute__((device_builtin_surface_type)) surface {
  cudaChannelFormatDesc channelDesc;
};

namespace __cudalint {
// What a fetch returns: the element, or as many floats as it has channels.
template <class T, cudaTextureReadMode> struct texel { typedef T type; };
template <class T> struct texel<T, cudaReadModeNormalizedFloat> {
  template <class U> static auto floats(U *p, int) -> decltype(p->w, float4());
  template <class U> static auto floats(U *p, long) -> decltype(p->y, float2());
  static float floats(...);
  typedef decltype(floats((T *)0, 0)) type;
};
}

#pragma clang force_cuda_host_device begin

// The coordinates differ from one function to the next, and do not matter here.
#define _CL_FETCH(name)                                                                            \
  template <class T, class... At> _CL_CONST T name(cudaTextureObject_t, At...);                    \
  template <class T, class... At> void name(T *, cudaTextureObject_t, At...);                      \
  template <class T, int Kind, cudaTextureReadMode Mode, class... At>                              \
  _CL_CONST typename __cudalint::texel<T, Mode>::type name(texture<T, Kind, Mode>, At...);
#define _CL_SAMPLE(name) _CL_FETCH(name) _CL_OBJECT_ONLY(name##Lod) _CL_OBJECT_ONLY(name##Grad)
#define _CL_OBJECT_ONLY(name)                                                                      \
  template <class T, class... At> _CL_CONST T name(cudaTextureObject_t, At...);
_CL_FETCH(tex1Dfetch) _CL_OBJECT_ONLY(tex2Dgather)
_CL_SAMPLE(tex1D) _CL_SAMPLE(tex2D) _CL_SAMPLE(tex3D) _CL_SAMPLE(texCubemap)
_CL_SAMPLE(tex1DLayered) _CL_SAMPLE(tex2DLayered) _CL_SAMPLE(texCubemapLayered)
#undef _CL_FETCH
#undef _CL_SAMPLE
#undef _CL_OBJECT_ONLY

#define _CL_SURFACE(name)                                                                          \
  template <class T, class Surface, class... At> T name##read(Surface, int x, At...);              \
  template <class T, class... At> void name##read(T *, At...);                                     \
  template <class T, class... At> void name##write(T, At...);
_CL_SURFACE(surf1D) _CL_SURFACE(surf2D) _CL_SURFACE(surf3D) _CL_SURFACE(surfCubemap)
_CL_SURFACE(surf1DLayered) _CL_SURFACE(surf2DLayered) _CL_SURFACE(surfCubemapLayered)
#undef _CL_SURFACE

#pragma clang force_cuda_host_device end

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc();
cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, cudaChannelFormatKind),
    cudaCreateChannelDescHalf(), cudaCreateChannelDescHalf2(), cudaCreateChannelDescHalf4();
cudaError_t cudaMallocArray(...), cudaMalloc3DArray(...), cudaMallocMipmappedArray(...),
    cudaFreeArray(...), cudaFreeMipmappedArray(...), cudaGetMipmappedArrayLevel(...),
    cudaArrayGetInfo(...), cudaGetChannelDesc(...), cudaMemcpyToArray(...),
    cudaMemcpyToArrayAsync(...), cudaMemcpyFromArray(...), cudaMemcpy2DToArray(...),
    cudaMemcpy2DToArrayAsync(...), cudaMemcpy2DFromArray(...), cudaCreateTextureObject(...),
    cudaDestroyTextureObject(...), cudaCreateSurfaceObject(...), cudaDestroySurfaceObject(...),
    cudaBindTexture(...), cudaBindTexture2D(...), cudaBindTextureToArray(...),
    cudaUnbindTexture(...), cudaBindSurfaceToArray(...), cudaGetTextureReference(...);
