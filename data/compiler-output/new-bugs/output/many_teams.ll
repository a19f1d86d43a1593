; ModuleID = 'input.c'
source_filename = "input.c"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.DynamicEnvironmentTy = type { i16 }
%struct.KernelEnvironmentTy = type { %struct.ConfigurationEnvironmentTy, ptr, ptr }
%struct.ConfigurationEnvironmentTy = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
%struct._globalized_locals_ty = type { i32 }

@0 = private unnamed_addr constant [52 x i8] c";input.c;__omp_offloading_000000000000main_l7;7;1;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 51, ptr @0 }, align 8
@__omp_offloading_0_0_main_l7_dynamic_environment = weak_odr protected global %struct.DynamicEnvironmentTy zeroinitializer
@__omp_offloading_0_0_main_l7_kernel_environment = weak_odr protected constant %struct.KernelEnvironmentTy { %struct.ConfigurationEnvironmentTy { i8 0, i8 1, i8 2, i32 1, i32 32, i32 1025, i32 1025, i32 4, i32 1024 }, ptr @1, ptr @__omp_offloading_0_0_main_l7_dynamic_environment }
@2 = private unnamed_addr constant [25 x i8] c";many_teams.c;main;7;1;;\00", align 1
@3 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2050, i32 0, i32 24, ptr @2 }, align 8
@4 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 24, ptr @2 }, align 8
@5 = private unnamed_addr constant [27 x i8] c";many_teams.c;main;7;101;;\00", align 1
@6 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 26, ptr @5 }, align 8
@7 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 26, ptr @5 }, align 8
@__openmp_nvptx_data_transfer_temporary_storage = weak addrspace(3) global [32 x i32] undef
@8 = private unnamed_addr constant [80 x i8] c";input.c;__omp_offloading_000000000000main_l7_omp_outlined_omp_outlined;7;101;;\00", align 1
@9 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 79, ptr @8 }, align 8
@10 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 79, ptr @8 }, align 8
@11 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 24, ptr @2 }, align 8
@12 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2050, i32 0, i32 26, ptr @5 }, align 8
@13 = private unnamed_addr constant [67 x i8] c";input.c;__omp_offloading_000000000000main_l7_omp_outlined;7;101;;\00", align 1
@14 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 66, ptr @13 }, align 8
@15 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 66, ptr @13 }, align 8

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define weak_odr protected ptx_kernel void @__omp_offloading_0_0_main_l7(ptr noalias noundef %0, ptr noundef nonnull align 4 dereferenceable(4) %1) #0 !dbg !16 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  store ptr %0, ptr %3, align 8, !tbaa !20
  store ptr %1, ptr %4, align 8, !tbaa !22
  %7 = load ptr, ptr %4, align 8, !dbg !24, !tbaa !22, !nonnull !19, !align !25
  %8 = call i32 @__kmpc_target_init(ptr @__omp_offloading_0_0_main_l7_kernel_environment, ptr %0), !dbg !24
  %9 = icmp eq i32 %8, -1, !dbg !24
  br i1 %9, label %10, label %12, !dbg !24

10:                                               ; preds = %2
  %11 = call i32 @__kmpc_global_thread_num(ptr @11), !dbg !24
  store i32 0, ptr %5, align 4, !dbg !24
  store i32 %11, ptr %6, align 4, !dbg !24, !tbaa !12
  call void @__omp_offloading_0_0_main_l7_omp_outlined(ptr %6, ptr %5, ptr %7) #3, !dbg !24
  call void @__kmpc_target_deinit(), !dbg !26
  ret void, !dbg !27

12:                                               ; preds = %2
  ret void, !dbg !24
}

declare i32 @__kmpc_target_init(ptr, ptr)

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @__omp_offloading_0_0_main_l7_omp_outlined(ptr noalias noundef %0, ptr noalias noundef %1, ptr noundef nonnull align 4 dereferenceable(4) %2) #1 !dbg !28 {
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  %6 = alloca ptr, align 8
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca i32, align 4
  %15 = alloca [3 x ptr], align 8
  %16 = alloca [1 x ptr], align 8
  store ptr %0, ptr %4, align 8, !tbaa !22
  store ptr %1, ptr %5, align 8, !tbaa !22
  store ptr %2, ptr %6, align 8, !tbaa !22
  %17 = load ptr, ptr %6, align 8, !dbg !29, !tbaa !22, !nonnull !19, !align !25
  call void @llvm.lifetime.start.p0(ptr %7) #3, !dbg !29
  store i32 0, ptr %7, align 4, !dbg !30, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %8) #3, !dbg !29
  call void @llvm.lifetime.start.p0(ptr %10) #3, !dbg !29
  store i32 0, ptr %10, align 4, !dbg !31, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %11) #3, !dbg !29
  store i32 39999, ptr %11, align 4, !dbg !32, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %12) #3, !dbg !29
  store i32 1, ptr %12, align 4, !dbg !33, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %13) #3, !dbg !29
  store i32 0, ptr %13, align 4, !dbg !34, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %14) #3, !dbg !29
  %18 = call i32 @__kmpc_get_hardware_num_threads_in_block(), !dbg !29
  %19 = load ptr, ptr %4, align 8, !dbg !29
  %20 = load i32, ptr %19, align 4, !dbg !29, !tbaa !12
  call void @__kmpc_distribute_static_init_4(ptr @3, i32 %20, i32 91, ptr %13, ptr %10, ptr %11, ptr %12, i32 1, i32 %18), !dbg !29
  %21 = load i32, ptr %11, align 4, !dbg !35, !tbaa !12
  %22 = icmp sgt i32 %21, 39999, !dbg !36
  br i1 %22, label %23, label %24, !dbg !37

23:                                               ; preds = %3
  br label %26, !dbg !35

24:                                               ; preds = %3
  %25 = load i32, ptr %11, align 4, !dbg !35, !tbaa !12
  br label %26, !dbg !35

26:                                               ; preds = %24, %23
  %27 = phi i32 [ 39999, %23 ], [ %25, %24 ], !dbg !38
  store i32 %27, ptr %11, align 4, !dbg !39, !tbaa !12
  %28 = load i32, ptr %10, align 4, !dbg !40, !tbaa !12
  store i32 %28, ptr %8, align 4, !dbg !41, !tbaa !12
  br label %29, !dbg !29

29:                                               ; preds = %58, %26
  %30 = load i32, ptr %8, align 4, !dbg !35, !tbaa !12
  %31 = icmp slt i32 %30, 40000, !dbg !42
  br i1 %31, label %33, label %32, !dbg !43

32:                                               ; preds = %29
  br label %61, !dbg !29

33:                                               ; preds = %29
  %34 = load i32, ptr %10, align 4, !dbg !29
  %35 = zext i32 %34 to i64, !dbg !29
  %36 = load i32, ptr %11, align 4, !dbg !29
  %37 = zext i32 %36 to i64, !dbg !29
  %38 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 0, !dbg !29
  %39 = inttoptr i64 %35 to ptr, !dbg !29
  store ptr %39, ptr %38, align 8, !dbg !29, !tbaa !44
  %40 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 1, !dbg !29
  %41 = inttoptr i64 %37 to ptr, !dbg !29
  store ptr %41, ptr %40, align 8, !dbg !29, !tbaa !44
  %42 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 2, !dbg !29
  store ptr %7, ptr %42, align 8, !dbg !29, !tbaa !44
  call void @__kmpc_parallel_60(ptr @11, i32 %20, i32 1, i32 -1, i32 -1, ptr @__omp_offloading_0_0_main_l7_omp_outlined_omp_outlined, ptr null, ptr %15, i64 3, i32 0), !dbg !29
  br label %43, !dbg !46

43:                                               ; preds = %33
  %44 = load i32, ptr %8, align 4, !dbg !35, !tbaa !12
  %45 = load i32, ptr %12, align 4, !dbg !35, !tbaa !12
  %46 = add nsw i32 %44, %45, !dbg !47
  store i32 %46, ptr %8, align 4, !dbg !48, !tbaa !12
  %47 = load i32, ptr %10, align 4, !dbg !35, !tbaa !12
  %48 = load i32, ptr %12, align 4, !dbg !35, !tbaa !12
  %49 = add nsw i32 %47, %48, !dbg !49
  store i32 %49, ptr %10, align 4, !dbg !50, !tbaa !12
  %50 = load i32, ptr %11, align 4, !dbg !35, !tbaa !12
  %51 = load i32, ptr %12, align 4, !dbg !35, !tbaa !12
  %52 = add nsw i32 %50, %51, !dbg !51
  store i32 %52, ptr %11, align 4, !dbg !52, !tbaa !12
  %53 = load i32, ptr %11, align 4, !dbg !35, !tbaa !12
  %54 = icmp sgt i32 %53, 39999, !dbg !53
  br i1 %54, label %55, label %56, !dbg !54

55:                                               ; preds = %43
  br label %58, !dbg !35

56:                                               ; preds = %43
  %57 = load i32, ptr %11, align 4, !dbg !35, !tbaa !12
  br label %58, !dbg !35

58:                                               ; preds = %56, %55
  %59 = phi i32 [ 39999, %55 ], [ %57, %56 ], !dbg !55
  store i32 %59, ptr %11, align 4, !dbg !56, !tbaa !12
  %60 = load i32, ptr %10, align 4, !dbg !57, !tbaa !12
  store i32 %60, ptr %8, align 4, !dbg !58, !tbaa !12
  br label %29, !dbg !46, !llvm.loop !59

61:                                               ; preds = %32
  br label %62, !dbg !46

62:                                               ; preds = %61
  call void @__kmpc_distribute_static_fini(ptr @12, i32 %20), !dbg !46
  call void @llvm.lifetime.end.p0(ptr %14) #3, !dbg !46
  call void @llvm.lifetime.end.p0(ptr %13) #3, !dbg !46
  call void @llvm.lifetime.end.p0(ptr %12) #3, !dbg !46
  call void @llvm.lifetime.end.p0(ptr %11) #3, !dbg !46
  call void @llvm.lifetime.end.p0(ptr %10) #3, !dbg !46
  call void @llvm.lifetime.end.p0(ptr %8) #3, !dbg !46
  %63 = getelementptr inbounds [1 x ptr], ptr %16, i64 0, i64 0
  store ptr %7, ptr %63, align 8
  %64 = call ptr @__kmpc_reduction_get_fixed_buffer(), !dbg !46
  %65 = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr @7, ptr %64, i32 1024, i64 4, ptr %16, ptr @_omp_reduction_shuffle_and_reduce_func1, ptr @_omp_reduction_inter_warp_copy_func2, ptr @_omp_reduction_list_to_global_copy_func, ptr @_omp_reduction_list_to_global_reduce_func, ptr @_omp_reduction_global_to_list_copy_func, ptr @_omp_reduction_global_to_list_reduce_func), !dbg !46
  %66 = icmp eq i32 %65, 1, !dbg !46
  br i1 %66, label %67, label %71, !dbg !46

67:                                               ; preds = %62
  %68 = load i32, ptr %17, align 4, !dbg !60, !tbaa !12
  %69 = load i32, ptr %7, align 4, !dbg !60, !tbaa !12
  %70 = add nsw i32 %68, %69, !dbg !61
  store i32 %70, ptr %17, align 4, !dbg !62, !tbaa !12
  br label %71, !dbg !46

71:                                               ; preds = %67, %62
  call void @llvm.lifetime.end.p0(ptr %7) #3, !dbg !46
  ret void, !dbg !63
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

declare i32 @__kmpc_get_hardware_num_threads_in_block()

; Function Attrs: nounwind
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) #3

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @__omp_offloading_0_0_main_l7_omp_outlined_omp_outlined(ptr noalias noundef %0, ptr noalias noundef %1, i64 noundef %2, i64 noundef %3, ptr noundef nonnull align 4 dereferenceable(4) %4) #1 !dbg !64 {
  %6 = alloca ptr, align 8
  %7 = alloca ptr, align 8
  %8 = alloca i64, align 8
  %9 = alloca i64, align 8
  %10 = alloca ptr, align 8
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca i32, align 4
  %15 = alloca i32, align 4
  %16 = alloca i32, align 4
  %17 = alloca i32, align 4
  %18 = alloca i32, align 4
  %19 = alloca [1 x ptr], align 8
  store ptr %0, ptr %6, align 8, !tbaa !22
  store ptr %1, ptr %7, align 8, !tbaa !22
  store i64 %2, ptr %8, align 8, !tbaa !65
  store i64 %3, ptr %9, align 8, !tbaa !65
  store ptr %4, ptr %10, align 8, !tbaa !22
  %20 = load ptr, ptr %10, align 8, !dbg !67, !tbaa !22, !nonnull !19, !align !25
  call void @llvm.lifetime.start.p0(ptr %11) #3, !dbg !67
  call void @llvm.lifetime.start.p0(ptr %13) #3, !dbg !67
  store i32 0, ptr %13, align 4, !dbg !68, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %14) #3, !dbg !67
  store i32 39999, ptr %14, align 4, !dbg !69, !tbaa !12
  %21 = load i64, ptr %8, align 8, !dbg !67, !tbaa !65
  %22 = trunc i64 %21 to i32, !dbg !67
  %23 = load i64, ptr %9, align 8, !dbg !67, !tbaa !65
  %24 = trunc i64 %23 to i32, !dbg !67
  store i32 %22, ptr %13, align 4, !dbg !67, !tbaa !12
  store i32 %24, ptr %14, align 4, !dbg !67, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %15) #3, !dbg !67
  store i32 1, ptr %15, align 4, !dbg !70, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %16) #3, !dbg !67
  store i32 0, ptr %16, align 4, !dbg !71, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %17) #3, !dbg !67
  store i32 0, ptr %17, align 4, !dbg !72, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %18) #3, !dbg !67
  %25 = load ptr, ptr %6, align 8, !dbg !67
  %26 = load i32, ptr %25, align 4, !dbg !67, !tbaa !12
  call void @__kmpc_for_static_init_4(ptr @4, i32 %26, i32 33, ptr %16, ptr %13, ptr %14, ptr %15, i32 1, i32 1), !dbg !67
  %27 = load i32, ptr %13, align 4, !dbg !73, !tbaa !12
  store i32 %27, ptr %11, align 4, !dbg !74, !tbaa !12
  br label %28, !dbg !67

28:                                               ; preds = %41, %5
  %29 = load i32, ptr %11, align 4, !dbg !75, !tbaa !12
  %30 = sext i32 %29 to i64, !dbg !75
  %31 = load i64, ptr %9, align 8, !dbg !75, !tbaa !65
  %32 = icmp ule i64 %30, %31, !dbg !76
  br i1 %32, label %34, label %33, !dbg !77

33:                                               ; preds = %28
  br label %45, !dbg !67

34:                                               ; preds = %28
  %35 = load i32, ptr %11, align 4, !dbg !75, !tbaa !12
  %36 = mul nsw i32 %35, 1, !dbg !78
  %37 = add nsw i32 0, %36, !dbg !79
  store i32 %37, ptr %18, align 4, !dbg !80, !tbaa !12
  %38 = load i32, ptr %17, align 4, !dbg !81, !tbaa !12
  %39 = add nsw i32 %38, 1, !dbg !82
  store i32 %39, ptr %17, align 4, !dbg !83, !tbaa !12
  br label %40, !dbg !84

40:                                               ; preds = %34
  br label %41, !dbg !67

41:                                               ; preds = %40
  %42 = load i32, ptr %11, align 4, !dbg !75, !tbaa !12
  %43 = load i32, ptr %15, align 4, !dbg !75, !tbaa !12
  %44 = add nsw i32 %42, %43, !dbg !85
  store i32 %44, ptr %11, align 4, !dbg !86, !tbaa !12
  br label %28, !dbg !67, !llvm.loop !87

45:                                               ; preds = %33
  br label %46, !dbg !67

46:                                               ; preds = %45
  call void @__kmpc_for_static_fini(ptr @6, i32 %26), !dbg !88
  %47 = getelementptr inbounds [1 x ptr], ptr %19, i64 0, i64 0
  store ptr %17, ptr %47, align 8
  %48 = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr @7, i64 4, ptr %19, ptr @_omp_reduction_shuffle_and_reduce_func, ptr @_omp_reduction_inter_warp_copy_func), !dbg !88
  %49 = icmp eq i32 %48, 1, !dbg !88
  br i1 %49, label %50, label %54, !dbg !88

50:                                               ; preds = %46
  %51 = load i32, ptr %20, align 4, !dbg !89, !tbaa !12
  %52 = load i32, ptr %17, align 4, !dbg !89, !tbaa !12
  %53 = add nsw i32 %51, %52, !dbg !90
  store i32 %53, ptr %20, align 4, !dbg !91, !tbaa !12
  br label %54, !dbg !88

54:                                               ; preds = %50, %46
  call void @llvm.lifetime.end.p0(ptr %18) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %17) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %16) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %15) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %14) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %13) #3, !dbg !67
  call void @llvm.lifetime.end.p0(ptr %11) #3, !dbg !67
  ret void, !dbg !92
}

; Function Attrs: nounwind
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) #3

; Function Attrs: nounwind
declare void @__kmpc_for_static_fini(ptr, i32) #3

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @"__omp_offloading_0_0_main_l7_omp_outlined_omp_outlined_omp$reduction$reduction_func"(ptr noundef %0, ptr noundef %1) #1 {
  %3 = alloca ptr, align 8, !dbg !88
  %4 = alloca ptr, align 8, !dbg !88
  store ptr %0, ptr %3, align 8, !dbg !88
  store ptr %1, ptr %4, align 8, !dbg !88
  %5 = load ptr, ptr %3, align 8, !dbg !88
  %6 = load ptr, ptr %4, align 8, !dbg !88
  %7 = getelementptr inbounds [1 x ptr], ptr %6, i64 0, i64 0, !dbg !88
  %8 = load ptr, ptr %7, align 8, !dbg !88
  %9 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !88
  %10 = load ptr, ptr %9, align 8, !dbg !88
  %11 = load i32, ptr %10, align 4, !dbg !89, !tbaa !12
  %12 = load i32, ptr %8, align 4, !dbg !89, !tbaa !12
  %13 = add nsw i32 %11, %12, !dbg !93
  store i32 %13, ptr %10, align 4, !dbg !93, !tbaa !12
  ret void, !dbg !88
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_shuffle_and_reduce_func(ptr noundef %0, i16 noundef signext %1, i16 noundef signext %2, i16 noundef signext %3) #1 {
  %5 = alloca ptr, align 8
  %6 = alloca i16, align 2
  %7 = alloca i16, align 2
  %8 = alloca i16, align 2
  %9 = alloca [1 x ptr], align 8
  %10 = alloca i32, align 4
  store ptr %0, ptr %5, align 8
  store i16 %1, ptr %6, align 2
  store i16 %2, ptr %7, align 2
  store i16 %3, ptr %8, align 2
  %11 = load ptr, ptr %5, align 8
  %12 = load i16, ptr %6, align 2
  %13 = load i16, ptr %7, align 2
  %14 = load i16, ptr %8, align 2
  %15 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %16 = load ptr, ptr %15, align 8
  %17 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %18 = getelementptr i32, ptr %16, i64 1
  %19 = load i32, ptr %16, align 4
  %20 = call i32 @__kmpc_get_warp_size()
  %21 = trunc i32 %20 to i16
  %22 = call i32 @__kmpc_shuffle_int32(i32 %19, i16 %13, i16 %21)
  store i32 %22, ptr %10, align 4
  %23 = getelementptr i32, ptr %16, i64 1
  %24 = getelementptr i32, ptr %10, i64 1
  store ptr %10, ptr %17, align 8
  %25 = icmp eq i16 %14, 0
  %26 = icmp eq i16 %14, 1
  %27 = icmp ult i16 %12, %13
  %28 = and i1 %26, %27
  %29 = icmp eq i16 %14, 2
  %30 = and i16 %12, 1
  %31 = icmp eq i16 %30, 0
  %32 = and i1 %29, %31
  %33 = icmp sgt i16 %13, 0
  %34 = and i1 %32, %33
  %35 = or i1 %25, %28
  %36 = or i1 %35, %34
  br i1 %36, label %37, label %38

37:                                               ; preds = %4
  call void @"__omp_offloading_0_0_main_l7_omp_outlined_omp_outlined_omp$reduction$reduction_func"(ptr %11, ptr %9) #3
  br label %39

38:                                               ; preds = %4
  br label %39

39:                                               ; preds = %38, %37
  %40 = icmp eq i16 %14, 1
  %41 = icmp uge i16 %12, %13
  %42 = and i1 %40, %41
  br i1 %42, label %43, label %49

43:                                               ; preds = %39
  %44 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %45 = load ptr, ptr %44, align 8
  %46 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %47 = load ptr, ptr %46, align 8
  %48 = load i32, ptr %45, align 4
  store i32 %48, ptr %47, align 4
  br label %50

49:                                               ; preds = %39
  br label %50

50:                                               ; preds = %49, %43
  ret void
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_warp_size() #3

declare i32 @__kmpc_shuffle_int32(i32, i16, i16)

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_inter_warp_copy_func(ptr noundef %0, i32 noundef %1) #1 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  store ptr %0, ptr %3, align 8
  store i32 %1, ptr %4, align 4
  %5 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %6 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %7 = and i32 %6, 31
  %8 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %9 = ashr i32 %8, 5
  %10 = load ptr, ptr %3, align 8
  %11 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !88
  call void @__kmpc_barrier(ptr @9, i32 %11), !dbg !88
  %12 = icmp eq i32 %7, 0, !dbg !88
  br i1 %12, label %13, label %18, !dbg !88

13:                                               ; preds = %2
  %14 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !88
  %15 = load ptr, ptr %14, align 8, !dbg !88
  %16 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !88
  %17 = load i32, ptr %15, align 4, !dbg !88
  store volatile i32 %17, ptr addrspace(3) %16, align 4, !dbg !88
  br label %19, !dbg !88

18:                                               ; preds = %2
  br label %19, !dbg !88

19:                                               ; preds = %18, %13
  %20 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !88
  call void @__kmpc_barrier(ptr @9, i32 %20), !dbg !88
  %21 = load i32, ptr %4, align 4, !dbg !88
  %22 = icmp ult i32 %5, %21, !dbg !88
  br i1 %22, label %23, label %28, !dbg !88

23:                                               ; preds = %19
  %24 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !88
  %25 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !88
  %26 = load ptr, ptr %25, align 8, !dbg !88
  %27 = load volatile i32, ptr addrspace(3) %24, align 4, !dbg !88
  store i32 %27, ptr %26, align 4, !dbg !88
  br label %29, !dbg !88

28:                                               ; preds = %19
  br label %29, !dbg !88

29:                                               ; preds = %28, %23
  ret void, !dbg !88
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_hardware_thread_id_in_block() #3

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) #3

; Function Attrs: convergent nounwind
declare void @__kmpc_barrier(ptr, i32) #4

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: alwaysinline
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) #5

; Function Attrs: nounwind
declare void @__kmpc_distribute_static_fini(ptr, i32) #3

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr noundef %0, ptr noundef %1) #1 {
  %3 = alloca ptr, align 8, !dbg !46
  %4 = alloca ptr, align 8, !dbg !46
  store ptr %0, ptr %3, align 8, !dbg !46
  store ptr %1, ptr %4, align 8, !dbg !46
  %5 = load ptr, ptr %3, align 8, !dbg !46
  %6 = load ptr, ptr %4, align 8, !dbg !46
  %7 = getelementptr inbounds [1 x ptr], ptr %6, i64 0, i64 0, !dbg !46
  %8 = load ptr, ptr %7, align 8, !dbg !46
  %9 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !46
  %10 = load ptr, ptr %9, align 8, !dbg !46
  %11 = load i32, ptr %10, align 4, !dbg !60, !tbaa !12
  %12 = load i32, ptr %8, align 4, !dbg !60, !tbaa !12
  %13 = add nsw i32 %11, %12, !dbg !94
  store i32 %13, ptr %10, align 4, !dbg !94, !tbaa !12
  ret void, !dbg !46
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_shuffle_and_reduce_func1(ptr noundef %0, i16 noundef signext %1, i16 noundef signext %2, i16 noundef signext %3) #1 {
  %5 = alloca ptr, align 8
  %6 = alloca i16, align 2
  %7 = alloca i16, align 2
  %8 = alloca i16, align 2
  %9 = alloca [1 x ptr], align 8
  %10 = alloca i32, align 4
  store ptr %0, ptr %5, align 8
  store i16 %1, ptr %6, align 2
  store i16 %2, ptr %7, align 2
  store i16 %3, ptr %8, align 2
  %11 = load ptr, ptr %5, align 8
  %12 = load i16, ptr %6, align 2
  %13 = load i16, ptr %7, align 2
  %14 = load i16, ptr %8, align 2
  %15 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %16 = load ptr, ptr %15, align 8
  %17 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %18 = getelementptr i32, ptr %16, i64 1
  %19 = load i32, ptr %16, align 4
  %20 = call i32 @__kmpc_get_warp_size()
  %21 = trunc i32 %20 to i16
  %22 = call i32 @__kmpc_shuffle_int32(i32 %19, i16 %13, i16 %21)
  store i32 %22, ptr %10, align 4
  %23 = getelementptr i32, ptr %16, i64 1
  %24 = getelementptr i32, ptr %10, i64 1
  store ptr %10, ptr %17, align 8
  %25 = icmp eq i16 %14, 0
  %26 = icmp eq i16 %14, 1
  %27 = icmp ult i16 %12, %13
  %28 = and i1 %26, %27
  %29 = icmp eq i16 %14, 2
  %30 = and i16 %12, 1
  %31 = icmp eq i16 %30, 0
  %32 = and i1 %29, %31
  %33 = icmp sgt i16 %13, 0
  %34 = and i1 %32, %33
  %35 = or i1 %25, %28
  %36 = or i1 %35, %34
  br i1 %36, label %37, label %38

37:                                               ; preds = %4
  call void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr %11, ptr %9) #3
  br label %39

38:                                               ; preds = %4
  br label %39

39:                                               ; preds = %38, %37
  %40 = icmp eq i16 %14, 1
  %41 = icmp uge i16 %12, %13
  %42 = and i1 %40, %41
  br i1 %42, label %43, label %49

43:                                               ; preds = %39
  %44 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %45 = load ptr, ptr %44, align 8
  %46 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %47 = load ptr, ptr %46, align 8
  %48 = load i32, ptr %45, align 4
  store i32 %48, ptr %47, align 4
  br label %50

49:                                               ; preds = %39
  br label %50

50:                                               ; preds = %49, %43
  ret void
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_inter_warp_copy_func2(ptr noundef %0, i32 noundef %1) #1 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  store ptr %0, ptr %3, align 8
  store i32 %1, ptr %4, align 4
  %5 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %6 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %7 = and i32 %6, 31
  %8 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %9 = ashr i32 %8, 5
  %10 = load ptr, ptr %3, align 8
  %11 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !46
  call void @__kmpc_barrier(ptr @14, i32 %11), !dbg !46
  %12 = icmp eq i32 %7, 0, !dbg !46
  br i1 %12, label %13, label %18, !dbg !46

13:                                               ; preds = %2
  %14 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !46
  %15 = load ptr, ptr %14, align 8, !dbg !46
  %16 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !46
  %17 = load i32, ptr %15, align 4, !dbg !46
  store volatile i32 %17, ptr addrspace(3) %16, align 4, !dbg !46
  br label %19, !dbg !46

18:                                               ; preds = %2
  br label %19, !dbg !46

19:                                               ; preds = %18, %13
  %20 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !46
  call void @__kmpc_barrier(ptr @14, i32 %20), !dbg !46
  %21 = load i32, ptr %4, align 4, !dbg !46
  %22 = icmp ult i32 %5, %21, !dbg !46
  br i1 %22, label %23, label %28, !dbg !46

23:                                               ; preds = %19
  %24 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !46
  %25 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !46
  %26 = load ptr, ptr %25, align 8, !dbg !46
  %27 = load volatile i32, ptr addrspace(3) %24, align 4, !dbg !46
  store i32 %27, ptr %26, align 4, !dbg !46
  br label %29, !dbg !46

28:                                               ; preds = %19
  br label %29, !dbg !46

29:                                               ; preds = %28, %23
  ret void, !dbg !46
}

; Function Attrs: nounwind
declare ptr @__kmpc_reduction_get_fixed_buffer() #3

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_list_to_global_copy_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !46
  %5 = alloca i32, align 4, !dbg !46
  %6 = alloca ptr, align 8, !dbg !46
  store ptr %0, ptr %4, align 8, !dbg !46
  store i32 %1, ptr %5, align 4, !dbg !46
  store ptr %2, ptr %6, align 8, !dbg !46
  %7 = load ptr, ptr %6, align 8, !dbg !46
  %8 = load ptr, ptr %4, align 8, !dbg !46
  %9 = load i32, ptr %5, align 4, !dbg !46
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !46
  %11 = load ptr, ptr %10, align 8, !dbg !46
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !46
  %13 = getelementptr inbounds %struct._globalized_locals_ty, ptr %12, i32 0, i32 0, !dbg !46
  %14 = load i32, ptr %11, align 4, !dbg !46
  store i32 %14, ptr %13, align 4, !dbg !46
  ret void, !dbg !46
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_list_to_global_reduce_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !46
  %5 = alloca i32, align 4, !dbg !46
  %6 = alloca ptr, align 8, !dbg !46
  %7 = alloca [1 x ptr], align 8, !dbg !46
  store ptr %0, ptr %4, align 8, !dbg !46
  store i32 %1, ptr %5, align 4, !dbg !46
  store ptr %2, ptr %6, align 8, !dbg !46
  %8 = load ptr, ptr %4, align 8, !dbg !46
  %9 = load i32, ptr %5, align 4, !dbg !46
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !46
  %11 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !46
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %11, i32 0, i32 0, !dbg !46
  store ptr %12, ptr %10, align 8, !dbg !46
  %13 = load ptr, ptr %6, align 8, !dbg !46
  call void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr %7, ptr %13) #3, !dbg !46
  ret void, !dbg !46
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_global_to_list_copy_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !46
  %5 = alloca i32, align 4, !dbg !46
  %6 = alloca ptr, align 8, !dbg !46
  store ptr %0, ptr %4, align 8, !dbg !46
  store i32 %1, ptr %5, align 4, !dbg !46
  store ptr %2, ptr %6, align 8, !dbg !46
  %7 = load ptr, ptr %6, align 8, !dbg !46
  %8 = load ptr, ptr %4, align 8, !dbg !46
  %9 = load i32, ptr %5, align 4, !dbg !46
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !46
  %11 = load ptr, ptr %10, align 8, !dbg !46
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !46
  %13 = getelementptr inbounds %struct._globalized_locals_ty, ptr %12, i32 0, i32 0, !dbg !46
  %14 = load i32, ptr %13, align 4, !dbg !46
  store i32 %14, ptr %11, align 4, !dbg !46
  ret void, !dbg !46
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_global_to_list_reduce_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !46
  %5 = alloca i32, align 4, !dbg !46
  %6 = alloca ptr, align 8, !dbg !46
  %7 = alloca [1 x ptr], align 8, !dbg !46
  store ptr %0, ptr %4, align 8, !dbg !46
  store i32 %1, ptr %5, align 4, !dbg !46
  store ptr %2, ptr %6, align 8, !dbg !46
  %8 = load ptr, ptr %4, align 8, !dbg !46
  %9 = load i32, ptr %5, align 4, !dbg !46
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !46
  %11 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !46
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %11, i32 0, i32 0, !dbg !46
  store ptr %12, ptr %10, align 8, !dbg !46
  %13 = load ptr, ptr %6, align 8, !dbg !46
  call void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr %13, ptr %7) #3, !dbg !46
  ret void, !dbg !46
}

declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr, ptr, ptr, ptr, ptr, ptr, ptr)

declare void @__kmpc_target_deinit()

attributes #0 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "kernel" "no-trapping-math"="true" "nvvm.maxclusterrank"="1025" "nvvm.maxntid"="32" "omp_target_num_teams"="1025" "omp_target_thread_limit"="32" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #1 = { alwaysinline convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind }
attributes #4 = { convergent nounwind }
attributes #5 = { alwaysinline }

!llvm.dbg.cu = !{!0}
!omp_offload.info = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7, !8, !9, !10}
!llvm.ident = !{!11}
!llvm.errno.tbaa = !{!12}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "input.c", directory: "")
!2 = !{i32 0, i32 0, i32 0, !"main", i32 7, i32 0, i32 0}
!3 = !{i32 7, !"Dwarf Version", i32 2}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!7 = !{i32 7, !"openmp", i32 51}
!8 = !{i32 7, !"openmp-device", i32 51}
!9 = !{i32 8, !"PIC Level", i32 2}
!10 = !{i32 7, !"frame-pointer", i32 2}
!11 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!12 = !{!13, !13, i64 0}
!13 = !{!"int", !14, i64 0}
!14 = !{!"omnipotent char", !15, i64 0}
!15 = !{!"Simple C/C++ TBAA"}
!16 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l7", scope: !17, file: !17, line: 7, type: !18, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!17 = !DIFile(filename: "many_teams.c", directory: "")
!18 = !DISubroutineType(types: !19)
!19 = !{}
!20 = !{!21, !21, i64 0}
!21 = !{!"any pointer", !14, i64 0}
!22 = !{!23, !23, i64 0}
!23 = !{!"p1 int", !21, i64 0}
!24 = !DILocation(line: 7, column: 1, scope: !16)
!25 = !{i64 4}
!26 = !DILocation(line: 7, column: 101, scope: !16)
!27 = !DILocation(line: 8, column: 38, scope: !16, atomGroup: 30, atomRank: 1)
!28 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l7_omp_outlined", scope: !17, file: !17, line: 7, type: !18, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!29 = !DILocation(line: 7, column: 1, scope: !28)
!30 = !DILocation(line: 7, column: 97, scope: !28, atomGroup: 1, atomRank: 1)
!31 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 2, atomRank: 1)
!32 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 3, atomRank: 1)
!33 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 4, atomRank: 1)
!34 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 5, atomRank: 1)
!35 = !DILocation(line: 8, column: 8, scope: !28)
!36 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 7, atomRank: 2)
!37 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 7, atomRank: 1)
!38 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 6, atomRank: 2)
!39 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 6, atomRank: 1)
!40 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 8, atomRank: 2)
!41 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 8, atomRank: 1)
!42 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 9, atomRank: 2)
!43 = !DILocation(line: 7, column: 1, scope: !28, atomGroup: 9, atomRank: 1)
!44 = !{!45, !45, i64 0}
!45 = !{!"any p2 pointer", !21, i64 0}
!46 = !DILocation(line: 7, column: 101, scope: !28)
!47 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 22, atomRank: 2)
!48 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 22, atomRank: 1)
!49 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 23, atomRank: 2)
!50 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 23, atomRank: 1)
!51 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 24, atomRank: 2)
!52 = !DILocation(line: 8, column: 3, scope: !28, atomGroup: 24, atomRank: 1)
!53 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 26, atomRank: 2)
!54 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 26, atomRank: 1)
!55 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 25, atomRank: 2)
!56 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 25, atomRank: 1)
!57 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 27, atomRank: 2)
!58 = !DILocation(line: 8, column: 8, scope: !28, atomGroup: 27, atomRank: 1)
!59 = distinct !{!59, !29, !46}
!60 = !DILocation(line: 7, column: 97, scope: !28)
!61 = !DILocation(line: 7, column: 93, scope: !28, atomGroup: 28, atomRank: 2)
!62 = !DILocation(line: 7, column: 93, scope: !28, atomGroup: 28, atomRank: 1)
!63 = !DILocation(line: 8, column: 38, scope: !28, atomGroup: 29, atomRank: 1)
!64 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l7_omp_outlined_omp_outlined", scope: !17, file: !17, line: 7, type: !18, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!65 = !{!66, !66, i64 0}
!66 = !{!"long", !14, i64 0}
!67 = !DILocation(line: 7, column: 1, scope: !64)
!68 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 10, atomRank: 1)
!69 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 11, atomRank: 1)
!70 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 12, atomRank: 1)
!71 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 13, atomRank: 1)
!72 = !DILocation(line: 7, column: 97, scope: !64, atomGroup: 14, atomRank: 1)
!73 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 15, atomRank: 2)
!74 = !DILocation(line: 8, column: 8, scope: !64, atomGroup: 15, atomRank: 1)
!75 = !DILocation(line: 8, column: 8, scope: !64)
!76 = !DILocation(line: 8, column: 3, scope: !64, atomGroup: 16, atomRank: 2)
!77 = !DILocation(line: 7, column: 1, scope: !64, atomGroup: 16, atomRank: 1)
!78 = !DILocation(line: 8, column: 30, scope: !64)
!79 = !DILocation(line: 8, column: 30, scope: !64, atomGroup: 17, atomRank: 2)
!80 = !DILocation(line: 8, column: 30, scope: !64, atomGroup: 17, atomRank: 1)
!81 = !DILocation(line: 8, column: 38, scope: !64)
!82 = !DILocation(line: 8, column: 38, scope: !64, atomGroup: 18, atomRank: 2)
!83 = !DILocation(line: 8, column: 38, scope: !64, atomGroup: 18, atomRank: 1)
!84 = !DILocation(line: 8, column: 35, scope: !64)
!85 = !DILocation(line: 8, column: 3, scope: !64, atomGroup: 19, atomRank: 2)
!86 = !DILocation(line: 8, column: 3, scope: !64, atomGroup: 19, atomRank: 1)
!87 = distinct !{!87, !67, !88}
!88 = !DILocation(line: 7, column: 101, scope: !64)
!89 = !DILocation(line: 7, column: 97, scope: !64)
!90 = !DILocation(line: 7, column: 93, scope: !64, atomGroup: 20, atomRank: 2)
!91 = !DILocation(line: 7, column: 93, scope: !64, atomGroup: 20, atomRank: 1)
!92 = !DILocation(line: 8, column: 38, scope: !64, atomGroup: 21, atomRank: 1)
!93 = !DILocation(line: 7, column: 93, scope: !64)
!94 = !DILocation(line: 7, column: 93, scope: !28)
