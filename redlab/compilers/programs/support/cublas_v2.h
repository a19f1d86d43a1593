/* Enough of cuBLAS's interface to build a program that makes a handle, where cuBLAS is not installed.
   A call that computes is named when it is made, and leaves the run incomplete. */
#pragma once
#include <cuda_runtime.h>
#include <library_types.h>
#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
extern "C" {
#endif

typedef struct cublasContext *cublasHandle_t;
typedef enum {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 } cublasGemmAlgo_t;
typedef enum {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH
} cublasMath_t;
typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSgemm(cublasHandle_t handle, ...);
cublasStatus_t cublasSgemv(cublasHandle_t handle, ...);
cublasStatus_t cublasSaxpy(cublasHandle_t handle, ...);
cublasStatus_t cublasSdot(cublasHandle_t handle, ...);
cublasStatus_t cublasSscal(cublasHandle_t handle, ...);
cublasStatus_t cublasSnrm2(cublasHandle_t handle, ...);
cublasStatus_t cublasSasum(cublasHandle_t handle, ...);
cublasStatus_t cublasScopy(cublasHandle_t handle, ...);
cublasStatus_t cublasSgeam(cublasHandle_t handle, ...);
cublasStatus_t cublasSgemmBatched(cublasHandle_t handle, ...);
cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, ...);
cublasStatus_t cublasDgemm(cublasHandle_t handle, ...);
cublasStatus_t cublasDgemv(cublasHandle_t handle, ...);
cublasStatus_t cublasDaxpy(cublasHandle_t handle, ...);
cublasStatus_t cublasDdot(cublasHandle_t handle, ...);
cublasStatus_t cublasDscal(cublasHandle_t handle, ...);
cublasStatus_t cublasDnrm2(cublasHandle_t handle, ...);
cublasStatus_t cublasDasum(cublasHandle_t handle, ...);
cublasStatus_t cublasDcopy(cublasHandle_t handle, ...);
cublasStatus_t cublasDgeam(cublasHandle_t handle, ...);
cublasStatus_t cublasDgemmBatched(cublasHandle_t handle, ...);
cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t handle, ...);
cublasStatus_t cublasHgemm(cublasHandle_t handle, ...);
cublasStatus_t cublasGemmEx(cublasHandle_t handle, ...);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, ...);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, ...);
cublasStatus_t cublasIsamax(cublasHandle_t handle, ...);
cublasStatus_t cublasIdamax(cublasHandle_t handle, ...);
cublasStatus_t cublasSetVector(int count, ...);
cublasStatus_t cublasGetVector(int count, ...);
cublasStatus_t cublasSetMatrix(int count, ...);
cublasStatus_t cublasGetMatrix(int count, ...);

#ifdef __cplusplus
}
#endif
