#include <semaphore.h>

#include "scenario.h"

__global__ void overlapped(const int *x, int *y) { y[threadIdx.x] = x[threadIdx.x]; }

cudaStream_t capturing(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = new_stream(flags);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  return stream;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

cudaGraph_t captured(cudaStream_t stream) {
  cudaGraph_t graph;
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void follow(cudaStream_t leader, cudaStream_t follower) {
  cudaEvent_t event = new_event();
  OK(cudaEventRecord(event, leader) | cudaStreamWaitEvent(follower, event));
}

cudaKernelNodeParams adding(int *&x, int &value) {
  static void *arguments[2];
  arguments[0] = &x;
  arguments[1] = &value;
  return {(void *)add, 1, N, 0, arguments, nullptr};
}

CASE(a_capture_runs_nothing_until_its_launch) {
  int *x = zeros(), *pinned;
  size_t nodes;
  cudaMallocHost(&pinned, BYTES);
  cudaStream_t stream = capturing();
  add<<<1, N, 0, stream>>>(x, 2);
  OK(cudaMemcpyAsync(pinned, x, BYTES, cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, [](void *pinned) { *(int *)pinned += 100; }, pinned));
  cudaGraph_t graph = captured(stream);
  cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphDestroy(graph));
  CHECK(first(x) == 0 && nodes == 3);
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphLaunch(executable, new_stream()));  // a graph never overlaps with itself
  CHECK(first(x) == 4 && pinned[0] == 104);
}

CASE(branches_of_a_capture_join) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  cudaStream_t side = new_stream(), stream = capturing();
  fill<<<1, N, 0, stream>>>(x, 1);
  follow(stream, side);
  twice<<<1, N, 0, side>>>(x, y);
  twice<<<1, N, 0, stream>>>(x, z);
  follow(side, stream);
  twice<<<1, N, 0, stream>>>(y, x);
  OK(cudaGraphLaunch(instantiated(captured(stream)), stream));
  add<<<1, N, 0, stream>>>(y, 1);
  CHECK(first(x) == 4 && first(y) == 3);
}

CASE(branches_of_a_capture_race) {
  int *x = zeros(), *y = zeros();
  cudaStream_t side = new_stream(), stream = capturing();
  follow(stream, side);
  fill<<<1, N, 0, stream>>>(x, 1);  // named
  twice<<<1, N, 0, side>>>(x, y);   // error race: in a branch of the graph
  follow(side, stream);
  cudaGraphLaunch(instantiated(captured(stream)), stream);
}

CASE(a_branch_is_never_joined) {
  cudaGraph_t graph;
  cudaStream_t side = new_stream(), stream = capturing();
  follow(stream, side);
  nothing<<<1, 1, 0, side>>>();
  cudaStreamEndCapture(stream, &graph);  // error bad-call: cudaErrorStreamCaptureUnjoined
  CHECK(graph == nullptr);
}

CASE(a_capture_forbids_a_wait) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  cudaStream_t stream = capturing();
  cudaStreamSynchronize(stream);  // warning bad-call: its stream is being captured
  OK(cudaStreamIsCapturing(stream, &status));
  CHECK(status == cudaStreamCaptureStatusInvalidated);
  cudaStreamEndCapture(stream, &graph);  // error bad-call: has broken the capture
}

CASE(a_capture_forbids_an_allocation_unless_it_is_relaxed) {
  int *x;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  capturing();
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  OK(cudaMalloc(&x, 4));
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  CHECK(cudaMalloc(&x, 4) == cudaErrorStreamCaptureUnsupported);  // warning bad-call: not allowed
}

CASE(the_default_stream_cannot_wait_for_a_capture) {
  capturing(cudaStreamDefault);
  nothing<<<1, 1>>>();  // error bad-call: cudaErrorStreamCaptureImplicit
}

CASE(a_capture_cannot_wait_for_work_outside_it) {
  cudaEvent_t event = new_event();
  nothing<<<1, 1>>>();
  cudaEventRecord(event);
  cudaStreamWaitEvent(capturing(), event);  // warning bad-call: cudaErrorStreamCaptureIsolation
}

CASE(a_graph_is_built_and_updated) {
  int *x = zeros(), value = 1, result = 0;
  cudaGraph_t graph, outer;
  cudaGraphNode_t clear, sum, fetch, inner;
  cudaMemsetParams ten = {x, 0, 10, 4, N, 1};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &ten));
  cudaKernelNodeParams kernel = adding(x, value);
  OK(cudaGraphAddKernelNode(&sum, graph, &clear, 1, &kernel));
  OK(cudaGraphAddMemcpyNode1D(&fetch, graph, nullptr, 0, &result, x, 4, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddDependencies(graph, &sum, &fetch, nullptr, 1));
  cudaGraphExec_t executable = instantiated(graph);
  auto run = [&] { return cudaGraphLaunch(executable, 0), cudaDeviceSynchronize(), result; };
  value = 2;  // the node has its own copy
  CHECK(run() == 11);
  OK(cudaGraphExecKernelNodeSetParams(executable, sum, &kernel));
  CHECK(run() == 12);
  OK(cudaGraphNodeSetEnabled(executable, sum, 0));
  CHECK(run() == 10);
  OK(cudaGraphNodeSetEnabled(executable, sum, 1));
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphExecUpdate(executable, graph, &update));
  CHECK(run() == 11);
  OK(cudaGraphKernelNodeGetParams(sum, &kernel));
  CHECK(kernel.func == (void *)add && *(int *)kernel.kernelParams[1] == 1);
  OK(cudaGraphCreate(&outer, 0));
  OK(cudaGraphAddChildGraphNode(&inner, outer, nullptr, 0, graph));
  CHECK(cudaGraphExecUpdate(executable, outer, &update) == cudaErrorGraphExecUpdateFailure);
  CHECK(update.result == cudaGraphExecUpdateErrorTopologyChanged);
  result = 0;
  executable = instantiated(outer);
  CHECK(run() == 11);
}

CASE(a_built_graph_lacks_an_edge) {
  int *x = zeros(), value = 1;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams kernel = adding(x, value);
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);  // named
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);  // error race: add and the launch of add
  cudaGraphLaunch(instantiated(graph), 0);
}

CASE(a_graph_has_a_cycle) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t one, other;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddEmptyNode(&one, graph, nullptr, 0);
  cudaGraphAddEmptyNode(&other, graph, &one, 1);
  cudaGraphAddDependencies(graph, &other, &one, nullptr, 1);
  cudaGraphInstantiate(&executable, graph, 0);  // error bad-call: has a cycle
}

CASE(a_graph_outlives_its_memory) {
  int *x = zeros();
  cudaStream_t stream = capturing();
  fill<<<1, N, 0, stream>>>(x, 1);  // error out-of-bounds: has been freed
  cudaGraphExec_t executable = instantiated(captured(stream));
  cudaGraphLaunch(executable, stream);
  cudaGraphLaunch(executable, stream);
  cudaFree(x);  // named
  cudaGraphLaunch(executable, stream);
}

CASE(a_graphs_memory_is_fresh_at_each_launch) {
  int *scratch, *y = zeros();
  cudaStream_t stream = capturing();
  OK(cudaMallocAsync(&scratch, BYTES, stream));
  fill<<<1, N, 0, stream>>>(scratch, 4);
  twice<<<1, N, 0, stream>>>(scratch, y);
  OK(cudaFreeAsync(scratch, stream));
  cudaGraphExec_t executable = instantiated(captured(stream));
  for (int round = 0; round < 4; ++round) OK(cudaGraphLaunch(executable, stream));
  CHECK(first(y) == 8);
}

CASE(a_graphs_memory_is_not_freed_between_launches) {
  int *scratch;
  cudaStream_t stream = capturing();
  cudaMallocAsync(&scratch, BYTES, stream);
  cudaGraphExec_t executable = instantiated(captured(stream));
  OK(cudaGraphLaunch(executable, stream));
  cudaGraphLaunch(executable, stream);  // error bad-call: has not been freed
}

CASE(a_captured_dependent_launch_never_waits) {
  int *x = zeros(), *y = zeros();
  cudaStream_t stream = capturing();
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, N, 0, stream, &overlap, 1};
  fill<<<1, N, 0, stream>>>(x, 1);
  cudaLaunchKernelEx(&config, overlapped, x, y);  // error race: launched to overlap
  cudaGraphLaunch(instantiated(captured(stream)), stream);
}

CASE(a_graph_keeps_a_users_object) {
  static sem_t destroyed;
  int count = -1;
  cudaGraph_t graph;
  cudaUserObject_t object;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaUserObjectCreate(&object, nullptr, [](void *) { sem_post(&destroyed); }, 1, 1));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphDestroy(graph));
  OK(cudaDeviceSynchronize());
  sem_getvalue(&destroyed, &count);
  CHECK(count == 0);
  OK(cudaGraphExecDestroy(executable));
  sem_wait(&destroyed);
}
