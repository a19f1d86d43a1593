; ModuleID = 'input.c'
source_filename = "input.c"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.DynamicEnvironmentTy = type { i16 }
%struct.KernelEnvironmentTy = type { %struct.ConfigurationEnvironmentTy, ptr, ptr }
%struct.ConfigurationEnvironmentTy = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
%struct.Counts = type { [7 x i8] }
%struct._globalized_locals_ty = type { %struct.Counts }

@0 = private unnamed_addr constant [54 x i8] c";input.c;__omp_offloading_000000000000main_l13;13;1;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 53, ptr @0 }, align 8
@__omp_offloading_0_0_main_l13_dynamic_environment = weak_odr protected global %struct.DynamicEnvironmentTy zeroinitializer
@__omp_offloading_0_0_main_l13_kernel_environment = weak_odr protected constant %struct.KernelEnvironmentTy { %struct.ConfigurationEnvironmentTy { i8 0, i8 1, i8 2, i32 1, i32 64, i32 3, i32 3, i32 7, i32 1024 }, ptr @1, ptr @__omp_offloading_0_0_main_l13_dynamic_environment }
@2 = private unnamed_addr constant [33 x i8] c";misaligned_record.c;main;13;1;;\00", align 1
@3 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2050, i32 0, i32 32, ptr @2 }, align 8
@4 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 32, ptr @2 }, align 8
@5 = private unnamed_addr constant [35 x i8] c";misaligned_record.c;main;13;103;;\00", align 1
@6 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 34, ptr @5 }, align 8
@7 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 34, ptr @5 }, align 8
@__openmp_nvptx_data_transfer_temporary_storage = weak addrspace(3) global [32 x i32] undef
@8 = private unnamed_addr constant [82 x i8] c";input.c;__omp_offloading_000000000000main_l13_omp_outlined_omp_outlined;13;103;;\00", align 1
@9 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 81, ptr @8 }, align 8
@10 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 81, ptr @8 }, align 8
@11 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 32, ptr @2 }, align 8
@12 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2050, i32 0, i32 34, ptr @5 }, align 8
@13 = private unnamed_addr constant [69 x i8] c";input.c;__omp_offloading_000000000000main_l13_omp_outlined;13;103;;\00", align 1
@14 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 68, ptr @13 }, align 8
@15 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 68, ptr @13 }, align 8

; Function Attrs: alwaysinline convergent mustprogress norecurse nounwind
define weak_odr protected ptx_kernel void @__omp_offloading_0_0_main_l13(ptr noalias noundef %0, ptr noundef nonnull align 1 dereferenceable(7) %1) #0 !dbg !16 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  store ptr %0, ptr %3, align 8, !tbaa !20
  store ptr %1, ptr %4, align 8, !tbaa !20
  %7 = load ptr, ptr %4, align 8, !dbg !22, !tbaa !20, !nonnull !19
  %8 = call i32 @__kmpc_target_init(ptr @__omp_offloading_0_0_main_l13_kernel_environment, ptr %0), !dbg !22
  %9 = icmp eq i32 %8, -1, !dbg !22
  br i1 %9, label %10, label %12, !dbg !22

10:                                               ; preds = %2
  %11 = call i32 @__kmpc_global_thread_num(ptr @11), !dbg !22
  store i32 0, ptr %5, align 4, !dbg !22
  store i32 %11, ptr %6, align 4, !dbg !22, !tbaa !12
  call void @__omp_offloading_0_0_main_l13_omp_outlined(ptr %6, ptr %5, ptr %7) #5, !dbg !22
  call void @__kmpc_target_deinit(), !dbg !23
  ret void, !dbg !24

12:                                               ; preds = %2
  ret void, !dbg !22
}

declare i32 @__kmpc_target_init(ptr, ptr)

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @__omp_offloading_0_0_main_l13_omp_outlined(ptr noalias noundef %0, ptr noalias noundef %1, ptr noundef nonnull align 1 dereferenceable(7) %2) #1 !dbg !25 {
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  %6 = alloca ptr, align 8
  %7 = alloca %struct.Counts, align 1
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca i32, align 4
  %15 = alloca [3 x ptr], align 8
  %16 = alloca [1 x ptr], align 8
  store ptr %0, ptr %4, align 8, !tbaa !26
  store ptr %1, ptr %5, align 8, !tbaa !26
  store ptr %2, ptr %6, align 8, !tbaa !20
  %17 = load ptr, ptr %6, align 8, !dbg !28, !tbaa !20, !nonnull !19
  call void @llvm.lifetime.start.p0(ptr %7) #5, !dbg !28
  call void @"_omp_initializer$"(ptr noundef %7, ptr noundef %17) #11, !dbg !29
  call void @llvm.lifetime.start.p0(ptr %8) #5, !dbg !28
  call void @llvm.lifetime.start.p0(ptr %10) #5, !dbg !28
  store i32 0, ptr %10, align 4, !dbg !30, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %11) #5, !dbg !28
  store i32 69, ptr %11, align 4, !dbg !31, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %12) #5, !dbg !28
  store i32 1, ptr %12, align 4, !dbg !32, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %13) #5, !dbg !28
  store i32 0, ptr %13, align 4, !dbg !33, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %14) #5, !dbg !28
  %18 = call i32 @__kmpc_get_hardware_num_threads_in_block(), !dbg !28
  %19 = load ptr, ptr %4, align 8, !dbg !28
  %20 = load i32, ptr %19, align 4, !dbg !28, !tbaa !12
  call void @__kmpc_distribute_static_init_4(ptr @3, i32 %20, i32 91, ptr %13, ptr %10, ptr %11, ptr %12, i32 1, i32 %18), !dbg !28
  %21 = load i32, ptr %11, align 4, !dbg !34, !tbaa !12
  %22 = icmp sgt i32 %21, 69, !dbg !35
  br i1 %22, label %23, label %24, !dbg !36

23:                                               ; preds = %3
  br label %26, !dbg !34

24:                                               ; preds = %3
  %25 = load i32, ptr %11, align 4, !dbg !34, !tbaa !12
  br label %26, !dbg !34

26:                                               ; preds = %24, %23
  %27 = phi i32 [ 69, %23 ], [ %25, %24 ], !dbg !37
  store i32 %27, ptr %11, align 4, !dbg !38, !tbaa !12
  %28 = load i32, ptr %10, align 4, !dbg !39, !tbaa !12
  store i32 %28, ptr %8, align 4, !dbg !40, !tbaa !12
  br label %29, !dbg !28

29:                                               ; preds = %58, %26
  %30 = load i32, ptr %8, align 4, !dbg !34, !tbaa !12
  %31 = icmp slt i32 %30, 70, !dbg !41
  br i1 %31, label %33, label %32, !dbg !42

32:                                               ; preds = %29
  br label %61, !dbg !28

33:                                               ; preds = %29
  %34 = load i32, ptr %10, align 4, !dbg !28
  %35 = zext i32 %34 to i64, !dbg !28
  %36 = load i32, ptr %11, align 4, !dbg !28
  %37 = zext i32 %36 to i64, !dbg !28
  %38 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 0, !dbg !28
  %39 = inttoptr i64 %35 to ptr, !dbg !28
  store ptr %39, ptr %38, align 8, !dbg !28, !tbaa !43
  %40 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 1, !dbg !28
  %41 = inttoptr i64 %37 to ptr, !dbg !28
  store ptr %41, ptr %40, align 8, !dbg !28, !tbaa !43
  %42 = getelementptr inbounds [3 x ptr], ptr %15, i64 0, i64 2, !dbg !28
  store ptr %7, ptr %42, align 8, !dbg !28, !tbaa !43
  call void @__kmpc_parallel_60(ptr @11, i32 %20, i32 1, i32 -1, i32 -1, ptr @__omp_offloading_0_0_main_l13_omp_outlined_omp_outlined, ptr null, ptr %15, i64 3, i32 0), !dbg !28
  br label %43, !dbg !45

43:                                               ; preds = %33
  %44 = load i32, ptr %8, align 4, !dbg !34, !tbaa !12
  %45 = load i32, ptr %12, align 4, !dbg !34, !tbaa !12
  %46 = add nsw i32 %44, %45, !dbg !46
  store i32 %46, ptr %8, align 4, !dbg !47, !tbaa !12
  %47 = load i32, ptr %10, align 4, !dbg !34, !tbaa !12
  %48 = load i32, ptr %12, align 4, !dbg !34, !tbaa !12
  %49 = add nsw i32 %47, %48, !dbg !48
  store i32 %49, ptr %10, align 4, !dbg !49, !tbaa !12
  %50 = load i32, ptr %11, align 4, !dbg !34, !tbaa !12
  %51 = load i32, ptr %12, align 4, !dbg !34, !tbaa !12
  %52 = add nsw i32 %50, %51, !dbg !50
  store i32 %52, ptr %11, align 4, !dbg !51, !tbaa !12
  %53 = load i32, ptr %11, align 4, !dbg !34, !tbaa !12
  %54 = icmp sgt i32 %53, 69, !dbg !52
  br i1 %54, label %55, label %56, !dbg !53

55:                                               ; preds = %43
  br label %58, !dbg !34

56:                                               ; preds = %43
  %57 = load i32, ptr %11, align 4, !dbg !34, !tbaa !12
  br label %58, !dbg !34

58:                                               ; preds = %56, %55
  %59 = phi i32 [ 69, %55 ], [ %57, %56 ], !dbg !54
  store i32 %59, ptr %11, align 4, !dbg !55, !tbaa !12
  %60 = load i32, ptr %10, align 4, !dbg !56, !tbaa !12
  store i32 %60, ptr %8, align 4, !dbg !57, !tbaa !12
  br label %29, !dbg !45, !llvm.loop !58

61:                                               ; preds = %32
  br label %62, !dbg !45

62:                                               ; preds = %61
  call void @__kmpc_distribute_static_fini(ptr @12, i32 %20), !dbg !45
  call void @llvm.lifetime.end.p0(ptr %14) #5, !dbg !45
  call void @llvm.lifetime.end.p0(ptr %13) #5, !dbg !45
  call void @llvm.lifetime.end.p0(ptr %12) #5, !dbg !45
  call void @llvm.lifetime.end.p0(ptr %11) #5, !dbg !45
  call void @llvm.lifetime.end.p0(ptr %10) #5, !dbg !45
  call void @llvm.lifetime.end.p0(ptr %8) #5, !dbg !45
  %63 = getelementptr inbounds [1 x ptr], ptr %16, i64 0, i64 0
  store ptr %7, ptr %63, align 8
  %64 = call ptr @__kmpc_reduction_get_fixed_buffer(), !dbg !45
  %65 = call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr @7, ptr %64, i32 1024, i64 7, ptr %16, ptr @_omp_reduction_shuffle_and_reduce_func1, ptr @_omp_reduction_inter_warp_copy_func2, ptr @_omp_reduction_list_to_global_copy_func, ptr @_omp_reduction_list_to_global_reduce_func, ptr @_omp_reduction_global_to_list_copy_func, ptr @_omp_reduction_global_to_list_reduce_func), !dbg !45
  %66 = icmp eq i32 %65, 1, !dbg !45
  br i1 %66, label %67, label %68, !dbg !45

67:                                               ; preds = %62
  call void @"_omp_combiner$"(ptr noundef %17, ptr noundef %7) #11, !dbg !29
  br label %68, !dbg !45

68:                                               ; preds = %67, %62
  call void @llvm.lifetime.end.p0(ptr %7) #5, !dbg !45
  ret void, !dbg !59
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: alwaysinline convergent nounwind
define internal void @"_omp_combiner$"(ptr noalias noundef %0, ptr noalias noundef %1) #3 !dbg !60 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8, !tbaa !20
  store ptr %1, ptr %4, align 8, !tbaa !20
  %5 = load ptr, ptr %4, align 8, !dbg !61
  %6 = load ptr, ptr %3, align 8, !dbg !61
  call void @add(ptr noundef %6, ptr noundef %5) #11, !dbg !62
  ret void, !dbg !63
}

; Function Attrs: convergent nounwind
define internal void @add(ptr noundef %0, ptr noundef %1) #4 !dbg !64 {
  %3 = alloca i32, align 4
  %4 = call align 16 ptr @__kmpc_alloc_shared(i64 8), !dbg !65
  %5 = call align 16 ptr @__kmpc_alloc_shared(i64 8), !dbg !66
  store ptr %0, ptr %4, align 8, !tbaa !20
  store ptr %1, ptr %5, align 8, !tbaa !20
  call void @llvm.lifetime.start.p0(ptr %3) #5, !dbg !67
  store i32 0, ptr %3, align 4, !dbg !68, !tbaa !12
  br label %6, !dbg !67

6:                                                ; preds = %27, %2
  %7 = load i32, ptr %3, align 4, !dbg !69, !tbaa !12
  %8 = icmp slt i32 %7, 7, !dbg !70
  br i1 %8, label %10, label %9, !dbg !71

9:                                                ; preds = %6
  call void @llvm.lifetime.end.p0(ptr %3) #5, !dbg !72
  br label %30

10:                                               ; preds = %6
  %11 = load ptr, ptr %5, align 8, !dbg !73, !tbaa !20
  %12 = getelementptr inbounds nuw %struct.Counts, ptr %11, i32 0, i32 0, !dbg !74
  %13 = load i32, ptr %3, align 4, !dbg !75, !tbaa !12
  %14 = sext i32 %13 to i64, !dbg !73
  %15 = getelementptr inbounds [7 x i8], ptr %12, i64 0, i64 %14, !dbg !73
  %16 = load i8, ptr %15, align 1, !dbg !73, !tbaa !76
  %17 = sext i8 %16 to i32, !dbg !73
  %18 = load ptr, ptr %4, align 8, !dbg !77, !tbaa !20
  %19 = getelementptr inbounds nuw %struct.Counts, ptr %18, i32 0, i32 0, !dbg !78
  %20 = load i32, ptr %3, align 4, !dbg !79, !tbaa !12
  %21 = sext i32 %20 to i64, !dbg !77
  %22 = getelementptr inbounds [7 x i8], ptr %19, i64 0, i64 %21, !dbg !77
  %23 = load i8, ptr %22, align 1, !dbg !80, !tbaa !76
  %24 = sext i8 %23 to i32, !dbg !80
  %25 = add nsw i32 %24, %17, !dbg !81
  %26 = trunc i32 %25 to i8, !dbg !82
  store i8 %26, ptr %22, align 1, !dbg !83, !tbaa !76
  br label %27, !dbg !84

27:                                               ; preds = %10
  %28 = load i32, ptr %3, align 4, !dbg !85, !tbaa !12
  %29 = add nsw i32 %28, 1, !dbg !86
  store i32 %29, ptr %3, align 4, !dbg !87, !tbaa !12
  br label %6, !dbg !72, !llvm.loop !88

30:                                               ; preds = %9
  call void @__kmpc_free_shared(ptr %5, i64 8), !dbg !91
  call void @__kmpc_free_shared(ptr %4, i64 8), !dbg !91
  ret void, !dbg !92
}

; Function Attrs: alwaysinline convergent nounwind
define internal void @"_omp_initializer$"(ptr noalias noundef %0, ptr noalias noundef %1) #3 !dbg !93 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  store ptr %0, ptr %3, align 8, !tbaa !20
  store ptr %1, ptr %4, align 8, !tbaa !20
  %5 = load ptr, ptr %4, align 8, !dbg !94
  %6 = load ptr, ptr %3, align 8, !dbg !94
  %7 = getelementptr inbounds nuw %struct.Counts, ptr %6, i32 0, i32 0, !dbg !95
  store i8 0, ptr %7, align 1, !dbg !96, !tbaa !76
  %8 = getelementptr inbounds i8, ptr %7, i64 1, !dbg !96
  %9 = getelementptr inbounds i8, ptr %7, i64 7, !dbg !96
  br label %10, !dbg !96

10:                                               ; preds = %10, %2
  %11 = phi ptr [ %8, %2 ], [ %12, %10 ], !dbg !96
  store i8 0, ptr %11, align 1, !dbg !96, !tbaa !76
  %12 = getelementptr inbounds i8, ptr %11, i64 1, !dbg !96
  %13 = icmp eq ptr %12, %9, !dbg !96
  br i1 %13, label %14, label %10, !dbg !96

14:                                               ; preds = %10
  ret void, !dbg !97
}

declare i32 @__kmpc_get_hardware_num_threads_in_block()

; Function Attrs: nounwind
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) #5

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @__omp_offloading_0_0_main_l13_omp_outlined_omp_outlined(ptr noalias noundef %0, ptr noalias noundef %1, i64 noundef %2, i64 noundef %3, ptr noundef nonnull align 1 dereferenceable(7) %4) #1 !dbg !98 {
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
  %17 = alloca %struct.Counts, align 1
  %18 = alloca i32, align 4
  %19 = alloca [1 x ptr], align 8
  store ptr %0, ptr %6, align 8, !tbaa !26
  store ptr %1, ptr %7, align 8, !tbaa !26
  store i64 %2, ptr %8, align 8, !tbaa !99
  store i64 %3, ptr %9, align 8, !tbaa !99
  store ptr %4, ptr %10, align 8, !tbaa !20
  %20 = load ptr, ptr %10, align 8, !dbg !101, !tbaa !20, !nonnull !19
  call void @llvm.lifetime.start.p0(ptr %11) #5, !dbg !101
  call void @llvm.lifetime.start.p0(ptr %13) #5, !dbg !101
  store i32 0, ptr %13, align 4, !dbg !102, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %14) #5, !dbg !101
  store i32 69, ptr %14, align 4, !dbg !103, !tbaa !12
  %21 = load i64, ptr %8, align 8, !dbg !101, !tbaa !99
  %22 = trunc i64 %21 to i32, !dbg !101
  %23 = load i64, ptr %9, align 8, !dbg !101, !tbaa !99
  %24 = trunc i64 %23 to i32, !dbg !101
  store i32 %22, ptr %13, align 4, !dbg !101, !tbaa !12
  store i32 %24, ptr %14, align 4, !dbg !101, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %15) #5, !dbg !101
  store i32 1, ptr %15, align 4, !dbg !104, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %16) #5, !dbg !101
  store i32 0, ptr %16, align 4, !dbg !105, !tbaa !12
  call void @llvm.lifetime.start.p0(ptr %17) #5, !dbg !101
  call void @"_omp_initializer$"(ptr noundef %17, ptr noundef %20) #11, !dbg !106
  call void @llvm.lifetime.start.p0(ptr %18) #5, !dbg !101
  %25 = load ptr, ptr %6, align 8, !dbg !101
  %26 = load i32, ptr %25, align 4, !dbg !101, !tbaa !12
  call void @__kmpc_for_static_init_4(ptr @4, i32 %26, i32 33, ptr %16, ptr %13, ptr %14, ptr %15, i32 1, i32 1), !dbg !101
  %27 = load i32, ptr %13, align 4, !dbg !107, !tbaa !12
  store i32 %27, ptr %11, align 4, !dbg !108, !tbaa !12
  br label %28, !dbg !101

28:                                               ; preds = %46, %5
  %29 = load i32, ptr %11, align 4, !dbg !109, !tbaa !12
  %30 = sext i32 %29 to i64, !dbg !109
  %31 = load i64, ptr %9, align 8, !dbg !109, !tbaa !99
  %32 = icmp ule i64 %30, %31, !dbg !110
  br i1 %32, label %34, label %33, !dbg !111

33:                                               ; preds = %28
  br label %50, !dbg !101

34:                                               ; preds = %28
  %35 = load i32, ptr %11, align 4, !dbg !109, !tbaa !12
  %36 = mul nsw i32 %35, 1, !dbg !112
  %37 = add nsw i32 0, %36, !dbg !113
  store i32 %37, ptr %18, align 4, !dbg !114, !tbaa !12
  %38 = getelementptr inbounds nuw %struct.Counts, ptr %17, i32 0, i32 0, !dbg !115
  %39 = load i32, ptr %18, align 4, !dbg !116, !tbaa !12
  %40 = srem i32 %39, 7, !dbg !117
  %41 = sext i32 %40 to i64, !dbg !118
  %42 = getelementptr inbounds [7 x i8], ptr %38, i64 0, i64 %41, !dbg !118
  %43 = load i8, ptr %42, align 1, !dbg !119, !tbaa !76
  %44 = add i8 %43, 1, !dbg !120
  store i8 %44, ptr %42, align 1, !dbg !121, !tbaa !76
  br label %45, !dbg !118

45:                                               ; preds = %34
  br label %46, !dbg !101

46:                                               ; preds = %45
  %47 = load i32, ptr %11, align 4, !dbg !109, !tbaa !12
  %48 = load i32, ptr %15, align 4, !dbg !109, !tbaa !12
  %49 = add nsw i32 %47, %48, !dbg !122
  store i32 %49, ptr %11, align 4, !dbg !123, !tbaa !12
  br label %28, !dbg !101, !llvm.loop !124

50:                                               ; preds = %33
  br label %51, !dbg !101

51:                                               ; preds = %50
  call void @__kmpc_for_static_fini(ptr @6, i32 %26), !dbg !125
  %52 = getelementptr inbounds [1 x ptr], ptr %19, i64 0, i64 0
  store ptr %17, ptr %52, align 8
  %53 = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr @7, i64 7, ptr %19, ptr @_omp_reduction_shuffle_and_reduce_func, ptr @_omp_reduction_inter_warp_copy_func), !dbg !125
  %54 = icmp eq i32 %53, 1, !dbg !125
  br i1 %54, label %55, label %56, !dbg !125

55:                                               ; preds = %51
  call void @"_omp_combiner$"(ptr noundef %20, ptr noundef %17) #11, !dbg !106
  br label %56, !dbg !125

56:                                               ; preds = %55, %51
  call void @llvm.lifetime.end.p0(ptr %18) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %17) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %16) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %15) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %14) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %13) #5, !dbg !101
  call void @llvm.lifetime.end.p0(ptr %11) #5, !dbg !101
  ret void, !dbg !126
}

; Function Attrs: nounwind
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32) #5

; Function Attrs: nounwind
declare void @__kmpc_for_static_fini(ptr, i32) #5

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @"__omp_offloading_0_0_main_l13_omp_outlined_omp_outlined_omp$reduction$reduction_func"(ptr noundef %0, ptr noundef %1) #1 {
  %3 = alloca ptr, align 8, !dbg !125
  %4 = alloca ptr, align 8, !dbg !125
  store ptr %0, ptr %3, align 8, !dbg !125
  store ptr %1, ptr %4, align 8, !dbg !125
  %5 = load ptr, ptr %3, align 8, !dbg !125
  %6 = load ptr, ptr %4, align 8, !dbg !125
  %7 = getelementptr inbounds [1 x ptr], ptr %6, i64 0, i64 0, !dbg !125
  %8 = load ptr, ptr %7, align 8, !dbg !125
  %9 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !125
  %10 = load ptr, ptr %9, align 8, !dbg !125
  call void @"_omp_combiner$"(ptr noundef %10, ptr noundef %8) #11, !dbg !106
  ret void, !dbg !125
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_shuffle_and_reduce_func(ptr noundef %0, i16 noundef signext %1, i16 noundef signext %2, i16 noundef signext %3) #1 {
  %5 = alloca ptr, align 8
  %6 = alloca i16, align 2
  %7 = alloca i16, align 2
  %8 = alloca i16, align 2
  %9 = alloca [1 x ptr], align 8
  %10 = alloca %struct.Counts, align 8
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
  %18 = getelementptr %struct.Counts, ptr %16, i64 1
  %19 = load i32, ptr %16, align 4
  %20 = call i32 @__kmpc_get_warp_size()
  %21 = trunc i32 %20 to i16
  %22 = call i32 @__kmpc_shuffle_int32(i32 %19, i16 %13, i16 %21)
  store i32 %22, ptr %10, align 4
  %23 = getelementptr i32, ptr %16, i64 1
  %24 = getelementptr i32, ptr %10, i64 1
  %25 = getelementptr %struct.Counts, ptr %16, i64 1
  %26 = load i16, ptr %23, align 2
  %27 = sext i16 %26 to i32
  %28 = call i32 @__kmpc_get_warp_size()
  %29 = trunc i32 %28 to i16
  %30 = call i32 @__kmpc_shuffle_int32(i32 %27, i16 %13, i16 %29)
  store i32 %30, ptr %24, align 4
  %31 = getelementptr i16, ptr %23, i64 1
  %32 = getelementptr i16, ptr %24, i64 1
  %33 = getelementptr %struct.Counts, ptr %16, i64 1
  %34 = load i8, ptr %31, align 1
  %35 = sext i8 %34 to i32
  %36 = call i32 @__kmpc_get_warp_size()
  %37 = trunc i32 %36 to i16
  %38 = call i32 @__kmpc_shuffle_int32(i32 %35, i16 %13, i16 %37)
  store i32 %38, ptr %32, align 4
  %39 = getelementptr i8, ptr %31, i64 1
  %40 = getelementptr i8, ptr %32, i64 1
  store ptr %10, ptr %17, align 8
  %41 = icmp eq i16 %14, 0
  %42 = icmp eq i16 %14, 1
  %43 = icmp ult i16 %12, %13
  %44 = and i1 %42, %43
  %45 = icmp eq i16 %14, 2
  %46 = and i16 %12, 1
  %47 = icmp eq i16 %46, 0
  %48 = and i1 %45, %47
  %49 = icmp sgt i16 %13, 0
  %50 = and i1 %48, %49
  %51 = or i1 %41, %44
  %52 = or i1 %51, %50
  br i1 %52, label %53, label %54

53:                                               ; preds = %4
  call void @"__omp_offloading_0_0_main_l13_omp_outlined_omp_outlined_omp$reduction$reduction_func"(ptr %11, ptr %9) #5
  br label %55

54:                                               ; preds = %4
  br label %55

55:                                               ; preds = %54, %53
  %56 = icmp eq i16 %14, 1
  %57 = icmp uge i16 %12, %13
  %58 = and i1 %56, %57
  br i1 %58, label %59, label %64

59:                                               ; preds = %55
  %60 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %61 = load ptr, ptr %60, align 8
  %62 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %63 = load ptr, ptr %62, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %63, ptr align 8 %61, i64 7, i1 false)
  br label %65

64:                                               ; preds = %55
  br label %65

65:                                               ; preds = %64, %59
  ret void
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_warp_size() #5

declare i32 @__kmpc_shuffle_int32(i32, i16, i16)

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #6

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
  %11 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %11), !dbg !125
  %12 = icmp eq i32 %7, 0, !dbg !125
  br i1 %12, label %13, label %18, !dbg !125

13:                                               ; preds = %2
  %14 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %15 = load ptr, ptr %14, align 8, !dbg !125
  %16 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !125
  %17 = load i32, ptr %15, align 4, !dbg !125
  store volatile i32 %17, ptr addrspace(3) %16, align 4, !dbg !125
  br label %19, !dbg !125

18:                                               ; preds = %2
  br label %19, !dbg !125

19:                                               ; preds = %18, %13
  %20 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %20), !dbg !125
  %21 = load i32, ptr %4, align 4, !dbg !125
  %22 = icmp ult i32 %5, %21, !dbg !125
  br i1 %22, label %23, label %28, !dbg !125

23:                                               ; preds = %19
  %24 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !125
  %25 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %26 = load ptr, ptr %25, align 8, !dbg !125
  %27 = load volatile i32, ptr addrspace(3) %24, align 4, !dbg !125
  store i32 %27, ptr %26, align 4, !dbg !125
  br label %29, !dbg !125

28:                                               ; preds = %19
  br label %29, !dbg !125

29:                                               ; preds = %28, %23
  %30 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %30), !dbg !125
  %31 = icmp eq i32 %7, 0, !dbg !125
  br i1 %31, label %32, label %37, !dbg !125

32:                                               ; preds = %29
  %33 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %34 = load ptr, ptr %33, align 8, !dbg !125
  %35 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !125
  %36 = load i16, ptr %34, align 2, !dbg !125
  store volatile i16 %36, ptr addrspace(3) %35, align 2, !dbg !125
  br label %38, !dbg !125

37:                                               ; preds = %29
  br label %38, !dbg !125

38:                                               ; preds = %37, %32
  %39 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %39), !dbg !125
  %40 = load i32, ptr %4, align 4, !dbg !125
  %41 = icmp ult i32 %5, %40, !dbg !125
  br i1 %41, label %42, label %47, !dbg !125

42:                                               ; preds = %38
  %43 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !125
  %44 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %45 = load ptr, ptr %44, align 8, !dbg !125
  %46 = load volatile i16, ptr addrspace(3) %43, align 2, !dbg !125
  store i16 %46, ptr %45, align 2, !dbg !125
  br label %48, !dbg !125

47:                                               ; preds = %38
  br label %48, !dbg !125

48:                                               ; preds = %47, %42
  %49 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %49), !dbg !125
  %50 = icmp eq i32 %7, 0, !dbg !125
  br i1 %50, label %51, label %56, !dbg !125

51:                                               ; preds = %48
  %52 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %53 = load ptr, ptr %52, align 8, !dbg !125
  %54 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !125
  %55 = load i8, ptr %53, align 1, !dbg !125
  store volatile i8 %55, ptr addrspace(3) %54, align 1, !dbg !125
  br label %57, !dbg !125

56:                                               ; preds = %48
  br label %57, !dbg !125

57:                                               ; preds = %56, %51
  %58 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !125
  call void @__kmpc_barrier(ptr @9, i32 %58), !dbg !125
  %59 = load i32, ptr %4, align 4, !dbg !125
  %60 = icmp ult i32 %5, %59, !dbg !125
  br i1 %60, label %61, label %66, !dbg !125

61:                                               ; preds = %57
  %62 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !125
  %63 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !125
  %64 = load ptr, ptr %63, align 8, !dbg !125
  %65 = load volatile i8, ptr addrspace(3) %62, align 1, !dbg !125
  store i8 %65, ptr %64, align 1, !dbg !125
  br label %67, !dbg !125

66:                                               ; preds = %57
  br label %67, !dbg !125

67:                                               ; preds = %66, %61
  ret void, !dbg !125
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_hardware_thread_id_in_block() #5

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) #5

; Function Attrs: convergent nounwind
declare void @__kmpc_barrier(ptr, i32) #7

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: alwaysinline
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) #8

; Function Attrs: nounwind
declare void @__kmpc_distribute_static_fini(ptr, i32) #5

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @"__omp_offloading_0_0_main_l13_omp_outlined_omp$reduction$reduction_func"(ptr noundef %0, ptr noundef %1) #1 {
  %3 = alloca ptr, align 8, !dbg !45
  %4 = alloca ptr, align 8, !dbg !45
  store ptr %0, ptr %3, align 8, !dbg !45
  store ptr %1, ptr %4, align 8, !dbg !45
  %5 = load ptr, ptr %3, align 8, !dbg !45
  %6 = load ptr, ptr %4, align 8, !dbg !45
  %7 = getelementptr inbounds [1 x ptr], ptr %6, i64 0, i64 0, !dbg !45
  %8 = load ptr, ptr %7, align 8, !dbg !45
  %9 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !45
  %10 = load ptr, ptr %9, align 8, !dbg !45
  call void @"_omp_combiner$"(ptr noundef %10, ptr noundef %8) #11, !dbg !29
  ret void, !dbg !45
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_shuffle_and_reduce_func1(ptr noundef %0, i16 noundef signext %1, i16 noundef signext %2, i16 noundef signext %3) #1 {
  %5 = alloca ptr, align 8
  %6 = alloca i16, align 2
  %7 = alloca i16, align 2
  %8 = alloca i16, align 2
  %9 = alloca [1 x ptr], align 8
  %10 = alloca %struct.Counts, align 8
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
  %18 = getelementptr %struct.Counts, ptr %16, i64 1
  %19 = load i32, ptr %16, align 4
  %20 = call i32 @__kmpc_get_warp_size()
  %21 = trunc i32 %20 to i16
  %22 = call i32 @__kmpc_shuffle_int32(i32 %19, i16 %13, i16 %21)
  store i32 %22, ptr %10, align 4
  %23 = getelementptr i32, ptr %16, i64 1
  %24 = getelementptr i32, ptr %10, i64 1
  %25 = getelementptr %struct.Counts, ptr %16, i64 1
  %26 = load i16, ptr %23, align 2
  %27 = sext i16 %26 to i32
  %28 = call i32 @__kmpc_get_warp_size()
  %29 = trunc i32 %28 to i16
  %30 = call i32 @__kmpc_shuffle_int32(i32 %27, i16 %13, i16 %29)
  store i32 %30, ptr %24, align 4
  %31 = getelementptr i16, ptr %23, i64 1
  %32 = getelementptr i16, ptr %24, i64 1
  %33 = getelementptr %struct.Counts, ptr %16, i64 1
  %34 = load i8, ptr %31, align 1
  %35 = sext i8 %34 to i32
  %36 = call i32 @__kmpc_get_warp_size()
  %37 = trunc i32 %36 to i16
  %38 = call i32 @__kmpc_shuffle_int32(i32 %35, i16 %13, i16 %37)
  store i32 %38, ptr %32, align 4
  %39 = getelementptr i8, ptr %31, i64 1
  %40 = getelementptr i8, ptr %32, i64 1
  store ptr %10, ptr %17, align 8
  %41 = icmp eq i16 %14, 0
  %42 = icmp eq i16 %14, 1
  %43 = icmp ult i16 %12, %13
  %44 = and i1 %42, %43
  %45 = icmp eq i16 %14, 2
  %46 = and i16 %12, 1
  %47 = icmp eq i16 %46, 0
  %48 = and i1 %45, %47
  %49 = icmp sgt i16 %13, 0
  %50 = and i1 %48, %49
  %51 = or i1 %41, %44
  %52 = or i1 %51, %50
  br i1 %52, label %53, label %54

53:                                               ; preds = %4
  call void @"__omp_offloading_0_0_main_l13_omp_outlined_omp$reduction$reduction_func"(ptr %11, ptr %9) #5
  br label %55

54:                                               ; preds = %4
  br label %55

55:                                               ; preds = %54, %53
  %56 = icmp eq i16 %14, 1
  %57 = icmp uge i16 %12, %13
  %58 = and i1 %56, %57
  br i1 %58, label %59, label %64

59:                                               ; preds = %55
  %60 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %61 = load ptr, ptr %60, align 8
  %62 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %63 = load ptr, ptr %62, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %63, ptr align 8 %61, i64 7, i1 false)
  br label %65

64:                                               ; preds = %55
  br label %65

65:                                               ; preds = %64, %59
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
  %11 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %11), !dbg !45
  %12 = icmp eq i32 %7, 0, !dbg !45
  br i1 %12, label %13, label %18, !dbg !45

13:                                               ; preds = %2
  %14 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %15 = load ptr, ptr %14, align 8, !dbg !45
  %16 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !45
  %17 = load i32, ptr %15, align 4, !dbg !45
  store volatile i32 %17, ptr addrspace(3) %16, align 4, !dbg !45
  br label %19, !dbg !45

18:                                               ; preds = %2
  br label %19, !dbg !45

19:                                               ; preds = %18, %13
  %20 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %20), !dbg !45
  %21 = load i32, ptr %4, align 4, !dbg !45
  %22 = icmp ult i32 %5, %21, !dbg !45
  br i1 %22, label %23, label %28, !dbg !45

23:                                               ; preds = %19
  %24 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !45
  %25 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %26 = load ptr, ptr %25, align 8, !dbg !45
  %27 = load volatile i32, ptr addrspace(3) %24, align 4, !dbg !45
  store i32 %27, ptr %26, align 4, !dbg !45
  br label %29, !dbg !45

28:                                               ; preds = %19
  br label %29, !dbg !45

29:                                               ; preds = %28, %23
  %30 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %30), !dbg !45
  %31 = icmp eq i32 %7, 0, !dbg !45
  br i1 %31, label %32, label %37, !dbg !45

32:                                               ; preds = %29
  %33 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %34 = load ptr, ptr %33, align 8, !dbg !45
  %35 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !45
  %36 = load i16, ptr %34, align 2, !dbg !45
  store volatile i16 %36, ptr addrspace(3) %35, align 2, !dbg !45
  br label %38, !dbg !45

37:                                               ; preds = %29
  br label %38, !dbg !45

38:                                               ; preds = %37, %32
  %39 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %39), !dbg !45
  %40 = load i32, ptr %4, align 4, !dbg !45
  %41 = icmp ult i32 %5, %40, !dbg !45
  br i1 %41, label %42, label %47, !dbg !45

42:                                               ; preds = %38
  %43 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !45
  %44 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %45 = load ptr, ptr %44, align 8, !dbg !45
  %46 = load volatile i16, ptr addrspace(3) %43, align 2, !dbg !45
  store i16 %46, ptr %45, align 2, !dbg !45
  br label %48, !dbg !45

47:                                               ; preds = %38
  br label %48, !dbg !45

48:                                               ; preds = %47, %42
  %49 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %49), !dbg !45
  %50 = icmp eq i32 %7, 0, !dbg !45
  br i1 %50, label %51, label %56, !dbg !45

51:                                               ; preds = %48
  %52 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %53 = load ptr, ptr %52, align 8, !dbg !45
  %54 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %9, !dbg !45
  %55 = load i8, ptr %53, align 1, !dbg !45
  store volatile i8 %55, ptr addrspace(3) %54, align 1, !dbg !45
  br label %57, !dbg !45

56:                                               ; preds = %48
  br label %57, !dbg !45

57:                                               ; preds = %56, %51
  %58 = call i32 @__kmpc_global_thread_num(ptr @15), !dbg !45
  call void @__kmpc_barrier(ptr @14, i32 %58), !dbg !45
  %59 = load i32, ptr %4, align 4, !dbg !45
  %60 = icmp ult i32 %5, %59, !dbg !45
  br i1 %60, label %61, label %66, !dbg !45

61:                                               ; preds = %57
  %62 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %5, !dbg !45
  %63 = getelementptr inbounds [1 x ptr], ptr %10, i64 0, i64 0, !dbg !45
  %64 = load ptr, ptr %63, align 8, !dbg !45
  %65 = load volatile i8, ptr addrspace(3) %62, align 1, !dbg !45
  store i8 %65, ptr %64, align 1, !dbg !45
  br label %67, !dbg !45

66:                                               ; preds = %57
  br label %67, !dbg !45

67:                                               ; preds = %66, %61
  ret void, !dbg !45
}

; Function Attrs: nounwind
declare ptr @__kmpc_reduction_get_fixed_buffer() #5

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_list_to_global_copy_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !45
  %5 = alloca i32, align 4, !dbg !45
  %6 = alloca ptr, align 8, !dbg !45
  store ptr %0, ptr %4, align 8, !dbg !45
  store i32 %1, ptr %5, align 4, !dbg !45
  store ptr %2, ptr %6, align 8, !dbg !45
  %7 = load ptr, ptr %6, align 8, !dbg !45
  %8 = load ptr, ptr %4, align 8, !dbg !45
  %9 = load i32, ptr %5, align 4, !dbg !45
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !45
  %11 = load ptr, ptr %10, align 8, !dbg !45
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !45
  %13 = getelementptr inbounds %struct._globalized_locals_ty, ptr %12, i32 0, i32 0, !dbg !45
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %13, ptr align 8 %11, i64 7, i1 false), !dbg !45
  ret void, !dbg !45
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_list_to_global_reduce_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !45
  %5 = alloca i32, align 4, !dbg !45
  %6 = alloca ptr, align 8, !dbg !45
  %7 = alloca [1 x ptr], align 8, !dbg !45
  store ptr %0, ptr %4, align 8, !dbg !45
  store i32 %1, ptr %5, align 4, !dbg !45
  store ptr %2, ptr %6, align 8, !dbg !45
  %8 = load ptr, ptr %4, align 8, !dbg !45
  %9 = load i32, ptr %5, align 4, !dbg !45
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !45
  %11 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !45
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %11, i32 0, i32 0, !dbg !45
  store ptr %12, ptr %10, align 8, !dbg !45
  %13 = load ptr, ptr %6, align 8, !dbg !45
  call void @"__omp_offloading_0_0_main_l13_omp_outlined_omp$reduction$reduction_func"(ptr %7, ptr %13) #5, !dbg !45
  ret void, !dbg !45
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_global_to_list_copy_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !45
  %5 = alloca i32, align 4, !dbg !45
  %6 = alloca ptr, align 8, !dbg !45
  store ptr %0, ptr %4, align 8, !dbg !45
  store i32 %1, ptr %5, align 4, !dbg !45
  store ptr %2, ptr %6, align 8, !dbg !45
  %7 = load ptr, ptr %6, align 8, !dbg !45
  %8 = load ptr, ptr %4, align 8, !dbg !45
  %9 = load i32, ptr %5, align 4, !dbg !45
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !45
  %11 = load ptr, ptr %10, align 8, !dbg !45
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !45
  %13 = getelementptr inbounds %struct._globalized_locals_ty, ptr %12, i32 0, i32 0, !dbg !45
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %11, ptr align 8 %13, i64 7, i1 false), !dbg !45
  ret void, !dbg !45
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define internal void @_omp_reduction_global_to_list_reduce_func(ptr noundef %0, i32 noundef %1, ptr noundef %2) #1 {
  %4 = alloca ptr, align 8, !dbg !45
  %5 = alloca i32, align 4, !dbg !45
  %6 = alloca ptr, align 8, !dbg !45
  %7 = alloca [1 x ptr], align 8, !dbg !45
  store ptr %0, ptr %4, align 8, !dbg !45
  store i32 %1, ptr %5, align 4, !dbg !45
  store ptr %2, ptr %6, align 8, !dbg !45
  %8 = load ptr, ptr %4, align 8, !dbg !45
  %9 = load i32, ptr %5, align 4, !dbg !45
  %10 = getelementptr inbounds [1 x ptr], ptr %7, i64 0, i64 0, !dbg !45
  %11 = getelementptr inbounds %struct._globalized_locals_ty, ptr %8, i32 %9, !dbg !45
  %12 = getelementptr inbounds %struct._globalized_locals_ty, ptr %11, i32 0, i32 0, !dbg !45
  store ptr %12, ptr %10, align 8, !dbg !45
  %13 = load ptr, ptr %6, align 8, !dbg !45
  call void @"__omp_offloading_0_0_main_l13_omp_outlined_omp$reduction$reduction_func"(ptr %13, ptr %7) #5, !dbg !45
  ret void, !dbg !45
}

declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr, ptr, ptr, ptr, ptr, ptr, ptr)

declare void @__kmpc_target_deinit()

; Function Attrs: nosync nounwind allocsize(0)
declare noalias ptr @__kmpc_alloc_shared(i64) #9

; Function Attrs: nosync nounwind
declare void @__kmpc_free_shared(ptr allocptr captures(none), i64) #10

attributes #0 = { alwaysinline convergent mustprogress norecurse nounwind "frame-pointer"="all" "kernel" "no-trapping-math"="true" "nvvm.maxclusterrank"="3" "nvvm.maxntid"="64" "omp_target_num_teams"="3" "omp_target_thread_limit"="64" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #1 = { alwaysinline convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { alwaysinline convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #4 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #5 = { nounwind }
attributes #6 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #7 = { convergent nounwind }
attributes #8 = { alwaysinline }
attributes #9 = { nosync nounwind allocsize(0) }
attributes #10 = { nosync nounwind }
attributes #11 = { convergent }

!llvm.dbg.cu = !{!0}
!omp_offload.info = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7, !8, !9, !10}
!llvm.ident = !{!11}
!llvm.errno.tbaa = !{!12}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "input.c", directory: "")
!2 = !{i32 0, i32 0, i32 0, !"main", i32 13, i32 0, i32 0}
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
!16 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l13", scope: !17, file: !17, line: 13, type: !18, scopeLine: 13, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!17 = !DIFile(filename: "misaligned_record.c", directory: "")
!18 = !DISubroutineType(types: !19)
!19 = !{}
!20 = !{!21, !21, i64 0}
!21 = !{!"any pointer", !14, i64 0}
!22 = !DILocation(line: 13, column: 1, scope: !16)
!23 = !DILocation(line: 13, column: 103, scope: !16)
!24 = !DILocation(line: 14, column: 49, scope: !16, atomGroup: 28, atomRank: 1)
!25 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l13_omp_outlined", scope: !17, file: !17, line: 13, type: !18, scopeLine: 13, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!26 = !{!27, !27, i64 0}
!27 = !{!"p1 int", !21, i64 0}
!28 = !DILocation(line: 13, column: 1, scope: !25)
!29 = !DILocation(line: 13, column: 96, scope: !25)
!30 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 3, atomRank: 1)
!31 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 4, atomRank: 1)
!32 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 5, atomRank: 1)
!33 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 6, atomRank: 1)
!34 = !DILocation(line: 14, column: 8, scope: !25)
!35 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 8, atomRank: 2)
!36 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 8, atomRank: 1)
!37 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 7, atomRank: 2)
!38 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 7, atomRank: 1)
!39 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 9, atomRank: 2)
!40 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 9, atomRank: 1)
!41 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 10, atomRank: 2)
!42 = !DILocation(line: 13, column: 1, scope: !25, atomGroup: 10, atomRank: 1)
!43 = !{!44, !44, i64 0}
!44 = !{!"any p2 pointer", !21, i64 0}
!45 = !DILocation(line: 13, column: 103, scope: !25)
!46 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 21, atomRank: 2)
!47 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 21, atomRank: 1)
!48 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 22, atomRank: 2)
!49 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 22, atomRank: 1)
!50 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 23, atomRank: 2)
!51 = !DILocation(line: 14, column: 3, scope: !25, atomGroup: 23, atomRank: 1)
!52 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 25, atomRank: 2)
!53 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 25, atomRank: 1)
!54 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 24, atomRank: 2)
!55 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 24, atomRank: 1)
!56 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 26, atomRank: 2)
!57 = !DILocation(line: 14, column: 8, scope: !25, atomGroup: 26, atomRank: 1)
!58 = distinct !{!58, !28, !45}
!59 = !DILocation(line: 14, column: 49, scope: !25, atomGroup: 27, atomRank: 1)
!60 = distinct !DISubprogram(linkageName: "_omp_combiner$", scope: !17, file: !17, line: 9, type: !18, scopeLine: 9, flags: DIFlagArtificial, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!61 = !DILocation(line: 9, column: 37, scope: !60)
!62 = !DILocation(line: 9, column: 46, scope: !60)
!63 = !DILocation(line: 9, column: 61, scope: !60, atomGroup: 1, atomRank: 1)
!64 = distinct !DISubprogram(name: "add", scope: !17, file: !17, line: 6, type: !18, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!65 = !DILocation(line: 6, column: 25, scope: !64)
!66 = !DILocation(line: 6, column: 37, scope: !64)
!67 = !DILocation(line: 7, column: 8, scope: !64)
!68 = !DILocation(line: 7, column: 12, scope: !64, atomGroup: 29, atomRank: 1)
!69 = !DILocation(line: 7, column: 19, scope: !64)
!70 = !DILocation(line: 7, column: 21, scope: !64, atomGroup: 30, atomRank: 1)
!71 = !DILocation(line: 7, column: 3, scope: !64, atomGroup: 31, atomRank: 1)
!72 = !DILocation(line: 7, column: 3, scope: !64)
!73 = !DILocation(line: 7, column: 45, scope: !64)
!74 = !DILocation(line: 7, column: 51, scope: !64)
!75 = !DILocation(line: 7, column: 55, scope: !64)
!76 = !{!14, !14, i64 0}
!77 = !DILocation(line: 7, column: 31, scope: !64)
!78 = !DILocation(line: 7, column: 35, scope: !64)
!79 = !DILocation(line: 7, column: 39, scope: !64)
!80 = !DILocation(line: 7, column: 42, scope: !64)
!81 = !DILocation(line: 7, column: 42, scope: !64, atomGroup: 32, atomRank: 3)
!82 = !DILocation(line: 7, column: 42, scope: !64, atomGroup: 32, atomRank: 2)
!83 = !DILocation(line: 7, column: 42, scope: !64, atomGroup: 32, atomRank: 1)
!84 = !DILocation(line: 7, column: 31, scope: !64, atomGroup: 34, atomRank: 1)
!85 = !DILocation(line: 7, column: 27, scope: !64)
!86 = !DILocation(line: 7, column: 27, scope: !64, atomGroup: 33, atomRank: 2)
!87 = !DILocation(line: 7, column: 27, scope: !64, atomGroup: 33, atomRank: 1)
!88 = distinct !{!88, !72, !89, !90}
!89 = !DILocation(line: 7, column: 56, scope: !64)
!90 = !{!"llvm.loop.mustprogress"}
!91 = !DILocation(line: 8, column: 1, scope: !64)
!92 = !DILocation(line: 8, column: 1, scope: !64, atomGroup: 35, atomRank: 1)
!93 = distinct !DISubprogram(linkageName: "_omp_initializer$", scope: !17, file: !17, line: 9, type: !18, scopeLine: 9, flags: DIFlagArtificial, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!94 = !DILocation(line: 9, column: 37, scope: !93)
!95 = !DILocation(line: 9, column: 93, scope: !93)
!96 = !DILocation(line: 9, column: 94, scope: !93)
!97 = !DILocation(line: 9, column: 95, scope: !93, atomGroup: 2, atomRank: 1)
!98 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l13_omp_outlined_omp_outlined", scope: !17, file: !17, line: 13, type: !18, scopeLine: 13, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!99 = !{!100, !100, i64 0}
!100 = !{!"long", !14, i64 0}
!101 = !DILocation(line: 13, column: 1, scope: !98)
!102 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 11, atomRank: 1)
!103 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 12, atomRank: 1)
!104 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 13, atomRank: 1)
!105 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 14, atomRank: 1)
!106 = !DILocation(line: 13, column: 96, scope: !98)
!107 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 15, atomRank: 2)
!108 = !DILocation(line: 14, column: 8, scope: !98, atomGroup: 15, atomRank: 1)
!109 = !DILocation(line: 14, column: 8, scope: !98)
!110 = !DILocation(line: 14, column: 3, scope: !98, atomGroup: 16, atomRank: 2)
!111 = !DILocation(line: 13, column: 1, scope: !98, atomGroup: 16, atomRank: 1)
!112 = !DILocation(line: 14, column: 27, scope: !98)
!113 = !DILocation(line: 14, column: 27, scope: !98, atomGroup: 17, atomRank: 2)
!114 = !DILocation(line: 14, column: 27, scope: !98, atomGroup: 17, atomRank: 1)
!115 = !DILocation(line: 14, column: 39, scope: !98)
!116 = !DILocation(line: 14, column: 43, scope: !98)
!117 = !DILocation(line: 14, column: 45, scope: !98)
!118 = !DILocation(line: 14, column: 32, scope: !98)
!119 = !DILocation(line: 14, column: 49, scope: !98)
!120 = !DILocation(line: 14, column: 49, scope: !98, atomGroup: 18, atomRank: 2)
!121 = !DILocation(line: 14, column: 49, scope: !98, atomGroup: 18, atomRank: 1)
!122 = !DILocation(line: 14, column: 3, scope: !98, atomGroup: 19, atomRank: 2)
!123 = !DILocation(line: 14, column: 3, scope: !98, atomGroup: 19, atomRank: 1)
!124 = distinct !{!124, !101, !125}
!125 = !DILocation(line: 13, column: 103, scope: !98)
!126 = !DILocation(line: 14, column: 49, scope: !98, atomGroup: 20, atomRank: 1)
