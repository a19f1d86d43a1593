target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @dropped_acquire(ptr %value, ptr %flag, ptr %out) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %is_writer = icmp eq i32 %block, 0
  br i1 %is_writer, label %publish, label %wait
publish:
  store i32 42, ptr %value
  store atomic i32 1, ptr %flag release, align 4
  ret void
wait:
  %seen = atomicrmw add ptr %flag, i32 2 acquire
  %is_ready = trunc i32 %seen to i1
  br i1 %is_ready, label %read, label %wait
read:
  fence acquire
  %read_value = load i32, ptr %value
  store i32 %read_value, ptr %out
  ret void
}
