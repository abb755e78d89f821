// Loads and stores with cache hints, which are plain accesses here.
#pragma once

#define CUDALINT_LOAD(name)                                                                        \
  template <class T> CUDALINT_INLINE T name(const T* address) { return *address; }
CUDALINT_LOAD(__ldg)
CUDALINT_LOAD(__ldca)
CUDALINT_LOAD(__ldcg)
CUDALINT_LOAD(__ldcs)
CUDALINT_LOAD(__ldcv)
CUDALINT_LOAD(__ldlu)
#undef CUDALINT_LOAD

#define CUDALINT_STORE(name)                                                                       \
  template <class T> CUDALINT_INLINE void name(T* address, cudalint::Exactly<T> value) {           \
    *address = value;                                                                              \
  }
CUDALINT_STORE(__stcg)
CUDALINT_STORE(__stcs)
CUDALINT_STORE(__stwb)
CUDALINT_STORE(__stwt)
#undef CUDALINT_STORE
