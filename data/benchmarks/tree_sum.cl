// The tree sum of redlab/measure/workloads.py, for Oclgrind.
kernel void tree_sum(global const float *x, global float *out) {
  local float tree[256];
  int rank = get_local_id(0);
  tree[rank] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
    if (rank < gap) tree[rank] += tree[rank + gap];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (rank == 0) out[get_group_id(0)] = tree[0];
}
