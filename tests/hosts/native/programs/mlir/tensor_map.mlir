// Loads the lower right box of a matrix through a tensor map, and prints two of its elements
!gate = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!box = memref<2x8xf32, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !box, swizzle = none, l2promo = none, oob = zero, interleave = none>

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %eight = arith.constant 8 : index
  %bytes = arith.constant 64 : index
  %five = arith.constant 5.0 : f32
  %host = memref.alloc() : memref<3x16xf32>
  linalg.fill ins(%five : f32) outs(%host : memref<3x16xf32>)
  %device = gpu.alloc() : memref<3x16xf32>
  gpu.memcpy %device, %host : memref<3x16xf32>, memref<3x16xf32>
  %unranked = memref.cast %device : memref<3x16xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %unranked box[%two, %eight] : memref<*xf32> -> !map
  gpu.launch blocks(%i, %j, %k) in (%gi = %one, %gj = %one, %gk = %one)
             threads(%x, %y, %z) in (%nx = %one, %ny = %one, %nz = %one) {
    %box = memref.get_global @box : !box
    %gate = nvgpu.mbarrier.create -> !gate
    %even = arith.constant 0 : i1
    nvgpu.mbarrier.init %gate[%zero], %one : !gate
    nvgpu.mbarrier.arrive.expect_tx %gate[%zero], %bytes : !gate
    nvgpu.tma.async.load %map[%eight, %two], %gate[%zero] to %box : !map, !gate -> !box
    nvgpu.mbarrier.try_wait.parity %gate[%zero], %even, %bytes : !gate
    %inside = memref.load %box[%zero, %one] : !box
    %outside = memref.load %box[%one, %one] : !box
    gpu.printf "%g %g\n", %inside, %outside : f32, f32
    gpu.terminator
  }
  return
}
memref.global "private" @box : !box {alignment = 128 : i64}
