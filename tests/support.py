"""Write small kernels in PTX."""

import numpy as np

import redlab

PROLOGUE = """\
.version 8.5
.target sm_90
.address_size 64
{outside}
.visible .entry k(.param .u64 first, .param .u64 second) {{
.reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<16>, %t, %b; .reg .b64 %rd<16>, %a, %c, %at, %ct;
.shared .align 16 .b8 tile[4096];
ld.param.u64 %a, [first]; ld.param.u64 %c, [second];
mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
mad.wide.u32 %at, %t, 4, %a; mad.wide.u32 %ct, %t, 4, %c;
"""


def kernel_text(body, outside=""):
    """%a and %c are the two arrays, %at and %ct a thread's own word in each, %t and %b its ids."""
    return PROLOGUE.format(outside=outside) + body + "\nret;\n}\n"


def load(text, entry=None, assemble=False):
    """Unless told, it skips the assembler, which is slow for many kernels and refuses terse PTX."""
    kernel = redlab.load_ptx(text, entry)
    kernel.uses_assembler = assemble
    return kernel


def run(body, block=32, grid=1, outside="", a=None, assemble=False, **options):
    """Returns the report and the two arrays."""
    a = np.zeros(1024, np.int32) if a is None else a
    c = np.zeros(1024, np.int32)
    kernel = load(kernel_text(body, outside), assemble=assemble)
    return redlab.check(kernel, grid, block, (a, c), **options), a, c


def found(report):
    return [(finding.kind, finding.severity) for finding in report.findings]


def run_cuda(body, block=64, grid=1, x=None, outside="", flags=(), **options):
    """`x` and `y` are int arrays, `t` is the thread, and `s` is shared and zeroed, as is volatile `v`."""
    source = f"""{outside}
        __global__ void k(void *memory, int *y) {{
          int *x = (int *)memory;  // of any type
          __shared__ __align__(16) int s[64];
          volatile int *v = s;
          int t = threadIdx.x;
          for (int i = t; i < 64; i += blockDim.x) s[i] = 0;
          __syncthreads();
          {body}
        }}"""
    args = np.zeros(256, "i4") if x is None else x, np.zeros(256, "i4")
    return redlab.check(redlab.compile_cuda(source, options=flags), grid, block, args, **options)
