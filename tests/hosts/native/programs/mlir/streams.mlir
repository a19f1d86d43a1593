// Two launches on one array, in streams that nothing orders
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @mark(%x: memref<1xi32>) kernel {
      %zero = arith.constant 0 : index
      %seven = arith.constant 7 : i32
      memref.store %seven, %x[%zero] : memref<1xi32>
      gpu.return
    }
  }
  func.func @main() -> i32 {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %x = gpu.alloc host_shared () : memref<1xi32>
    %left = gpu.wait async
    %right = gpu.wait async
    %a = gpu.launch_func async [%left] @kernels::@mark blocks in (%one, %one, %one) threads in (%one, %one, %one) args(%x : memref<1xi32>)
    %b = gpu.launch_func async [%right] @kernels::@mark blocks in (%one, %one, %one) threads in (%one, %one, %one) args(%x : memref<1xi32>)
    gpu.wait [%a, %b]
    %value = memref.load %x[%zero] : memref<1xi32>
    return %value : i32
  }
}
