// One task of the async dialect fills device memory, and a second reads it.
func.func @main() {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %five = arith.constant 5 : i32
  %result = memref.alloc() : memref<3xi32>
  %any = memref.cast %result : memref<3xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  %filled, %future = async.execute () -> !async.value<memref<3xi32>> {
    %device = gpu.alloc() : memref<3xi32>
    gpu.memset %device, %five : memref<3xi32>, i32
    async.yield %device : memref<3xi32>
  }
  %done = async.execute [%filled] (%future as %device : !async.value<memref<3xi32>>) {
    gpu.launch blocks(%i, %j, %k) in (%gi = %one, %gj = %one, %gk = %one)
               threads(%x, %y, %z) in (%nx = %three, %ny = %one, %nz = %one) {
      %value = memref.load %device[%x] : memref<3xi32>
      %square = arith.muli %value, %value : i32
      memref.store %square, %result[%x] : memref<3xi32>
      gpu.terminator
    }
    async.yield
  }
  async.await %done : !async.token
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}
func.func private @printMemrefI32(memref<*xi32>)
