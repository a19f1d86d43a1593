// dropped_acquire.ll in MLIR's LLVM dialect, for builds that have the NVPTX back end but no clang.
gpu.module @dropped_acquire {
  llvm.func @dropped_acquire(%value: !llvm.ptr, %flag: !llvm.ptr, %out: !llvm.ptr) attributes {nvvm.kernel} {
    %c0 = llvm.mlir.constant(0 : i32) : i32
    %c1 = llvm.mlir.constant(1 : i32) : i32
    %c2 = llvm.mlir.constant(2 : i32) : i32
    %c42 = llvm.mlir.constant(42 : i32) : i32
    %block = nvvm.read.ptx.sreg.ctaid.x : i32
    %is_writer = llvm.icmp "eq" %block, %c0 : i32
    llvm.cond_br %is_writer, ^publish, ^wait
  ^publish:
    llvm.store %c42, %value : i32, !llvm.ptr
    llvm.store %c1, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.return
  ^wait:
    %seen = llvm.atomicrmw add %flag, %c2 acquire : !llvm.ptr, i32
    %is_ready = llvm.trunc %seen : i32 to i1
    llvm.cond_br %is_ready, ^read, ^wait
  ^read:
    %read_value = llvm.load %value : !llvm.ptr -> i32
    llvm.store %read_value, %out : i32, !llvm.ptr
    llvm.return
  }
}
