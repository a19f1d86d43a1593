// Blocking copies, a fill, a function from libdevice, and printing from both sides
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %two = arith.constant 2.0 : f32
  %host = memref.alloc() : memref<4xf32>
  linalg.fill ins(%two : f32) outs(%host : memref<4xf32>)
  %device = gpu.alloc() : memref<4xf32>
  gpu.memcpy %device, %host : memref<4xf32>, memref<4xf32>
  gpu.launch blocks(%i, %j, %k) in (%gi = %one, %gj = %one, %gk = %one)
             threads(%x, %y, %z) in (%nx = %four, %ny = %one, %nz = %one) {
    %base = memref.load %device[%x] : memref<4xf32>
    %rank = arith.index_cast %x : index to i32
    %exponent = arith.sitofp %rank : i32 to f32
    %power = math.powf %base, %exponent : f32
    memref.store %power, %device[%x] : memref<4xf32>
    %is_first = arith.cmpi eq, %x, %zero : index
    scf.if %is_first {
      gpu.printf "thread %d\n", %rank : i32
    }
    gpu.terminator
  }
  gpu.memcpy %host, %device : memref<4xf32>, memref<4xf32>
  gpu.dealloc %device : memref<4xf32>
  %values = vector.load %host[%zero] : memref<4xf32>, vector<4xf32>
  vector.print %values : vector<4xf32>
  return
}
