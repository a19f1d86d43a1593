func.func @initial_value(%in: memref<1x32xi32>, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %rows = arith.constant 1 : index
  %initial = arith.constant 1000 : i32
  %zero = arith.constant 0 : i32
  scf.parallel (%row) = (%c0) to (%rows) step (%c1) {
    %sum = scf.parallel (%i) = (%c0) to (%c32) step (%c1) init (%zero) -> i32 {
      %value = memref.load %in[%row, %i] : memref<1x32xi32>
      scf.reduce(%value : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    } {mapping = [#gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
    %total = arith.addi %sum, %initial : i32
    memref.store %total, %out[%row] : memref<1xi32>
    scf.reduce
  } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  return
}
