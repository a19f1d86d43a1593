"""Instructions that four warps run together: `wgmma` and `setmaxnreg`."""
