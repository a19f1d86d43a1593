; ModuleID = 'input.c'
source_filename = "input.c"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.DynamicEnvironmentTy = type { i16 }
%struct.KernelEnvironmentTy = type { %struct.ConfigurationEnvironmentTy, ptr, ptr }
%struct.ConfigurationEnvironmentTy = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }

@0 = private unnamed_addr constant [52 x i8] c";input.c;__omp_offloading_000000000000main_l7;7;1;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 51, ptr @0 }, align 8
@__omp_offloading_0_0_main_l7_dynamic_environment = weak_odr protected global %struct.DynamicEnvironmentTy zeroinitializer
@__omp_offloading_0_0_main_l7_kernel_environment = weak_odr protected constant %struct.KernelEnvironmentTy { %struct.ConfigurationEnvironmentTy { i8 0, i8 1, i8 2, i32 1, i32 64, i32 1, i32 1, i32 0, i32 0 }, ptr @1, ptr @__omp_offloading_0_0_main_l7_dynamic_environment }
@2 = private unnamed_addr constant [33 x i8] c";misaligned_shuffle.c;main;7;1;;\00", align 1
@3 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 32, ptr @2 }, align 8
@4 = private unnamed_addr constant [34 x i8] c";misaligned_shuffle.c;main;7;67;;\00", align 1
@5 = private unnamed_addr constant %struct.ident_t { i32 0, i32 514, i32 0, i32 33, ptr @4 }, align 8
@6 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 33, ptr @4 }, align 8
@__openmp_nvptx_data_transfer_temporary_storage = weak addrspace(3) global [32 x i32] undef
@7 = private unnamed_addr constant [66 x i8] c";input.c;__omp_offloading_000000000000main_l7_omp_outlined;7;67;;\00", align 1
@8 = private unnamed_addr constant %struct.ident_t { i32 0, i32 66, i32 0, i32 65, ptr @7 }, align 8
@9 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 65, ptr @7 }, align 8
@10 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 32, ptr @2 }, align 8

; Function Attrs: convergent mustprogress noinline norecurse nounwind optnone
define weak_odr protected ptx_kernel void @__omp_offloading_0_0_main_l7(ptr noalias noundef %0, ptr noundef nonnull align 4 dereferenceable(8) %1) #0 !dbg !12 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  %5 = alloca [1 x ptr], align 8
  store ptr %0, ptr %3, align 8
  store ptr %1, ptr %4, align 8
  %6 = load ptr, ptr %4, align 8, !dbg !16, !nonnull !15, !align !17
  %7 = call i32 @__kmpc_target_init(ptr @__omp_offloading_0_0_main_l7_kernel_environment, ptr %0), !dbg !16
  %8 = icmp eq i32 %7, -1, !dbg !16
  br i1 %8, label %9, label %12, !dbg !16

9:                                                ; preds = %2
  %10 = call i32 @__kmpc_global_thread_num(ptr @10), !dbg !16
  %11 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !16
  store ptr %6, ptr %11, align 8, !dbg !16
  call void @__kmpc_parallel_60(ptr @10, i32 %10, i32 1, i32 64, i32 -1, ptr @__omp_offloading_0_0_main_l7_omp_outlined, ptr null, ptr %5, i64 1, i32 0), !dbg !16
  call void @__kmpc_target_deinit(), !dbg !18
  ret void, !dbg !19

12:                                               ; preds = %2
  ret void, !dbg !16
}

declare i32 @__kmpc_target_init(ptr, ptr)

; Function Attrs: convergent noinline norecurse nounwind optnone
define internal void @__omp_offloading_0_0_main_l7_omp_outlined(ptr noalias noundef %0, ptr noalias noundef %1, ptr noundef nonnull align 4 dereferenceable(8) %2) #1 !dbg !20 {
  %4 = alloca ptr, align 8
  %5 = alloca ptr, align 8
  %6 = alloca ptr, align 8
  %7 = alloca i64, align 8
  %8 = alloca i64, align 8
  %9 = alloca i64, align 8
  %10 = alloca i64, align 8
  %11 = alloca i64, align 8
  %12 = alloca i32, align 4
  %13 = alloca { float, float }, align 4
  %14 = alloca i64, align 8
  %15 = alloca [1 x ptr], align 8
  store ptr %0, ptr %4, align 8
  store ptr %1, ptr %5, align 8
  store ptr %2, ptr %6, align 8
  %16 = load ptr, ptr %6, align 8, !dbg !21, !nonnull !15, !align !17
  store i64 0, ptr %9, align 8, !dbg !22
  store i64 99, ptr %10, align 8, !dbg !22
  store i64 1, ptr %11, align 8, !dbg !22
  store i32 0, ptr %12, align 4, !dbg !22
  %17 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 0, !dbg !23
  %18 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 1, !dbg !23
  store float 0.000000e+00, ptr %17, align 4, !dbg !23
  store float 0.000000e+00, ptr %18, align 4, !dbg !23
  %19 = load ptr, ptr %4, align 8, !dbg !21
  %20 = load i32, ptr %19, align 4, !dbg !21
  call void @__kmpc_for_static_init_8(ptr @3, i32 %20, i32 33, ptr %12, ptr %9, ptr %10, ptr %11, i64 1, i64 1), !dbg !21
  br label %21, !dbg !21

21:                                               ; preds = %54, %3
  %22 = load i64, ptr %10, align 8, !dbg !22
  %23 = icmp sgt i64 %22, 99, !dbg !22
  br i1 %23, label %24, label %25, !dbg !22

24:                                               ; preds = %21
  br label %27, !dbg !22

25:                                               ; preds = %21
  %26 = load i64, ptr %10, align 8, !dbg !22
  br label %27, !dbg !22

27:                                               ; preds = %25, %24
  %28 = phi i64 [ 99, %24 ], [ %26, %25 ], !dbg !22
  store i64 %28, ptr %10, align 8, !dbg !22
  %29 = load i64, ptr %9, align 8, !dbg !22
  store i64 %29, ptr %7, align 8, !dbg !22
  %30 = load i64, ptr %7, align 8, !dbg !22
  %31 = load i64, ptr %10, align 8, !dbg !22
  %32 = icmp sle i64 %30, %31, !dbg !24
  br i1 %32, label %33, label %61, !dbg !21

33:                                               ; preds = %27
  br label %34, !dbg !21

34:                                               ; preds = %50, %33
  %35 = load i64, ptr %7, align 8, !dbg !22
  %36 = load i64, ptr %10, align 8, !dbg !22
  %37 = icmp sle i64 %35, %36, !dbg !24
  br i1 %37, label %38, label %53, !dbg !21

38:                                               ; preds = %34
  %39 = load i64, ptr %7, align 8, !dbg !22
  %40 = mul nsw i64 %39, 1, !dbg !25
  %41 = add nsw i64 0, %40, !dbg !25
  store i64 %41, ptr %14, align 8, !dbg !25
  %42 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 0, !dbg !26
  %43 = load float, ptr %42, align 4, !dbg !26
  %44 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 1, !dbg !26
  %45 = load float, ptr %44, align 4, !dbg !26
  %46 = fadd float %43, 1.000000e+00, !dbg !26
  %47 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 0, !dbg !26
  %48 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 1, !dbg !26
  store float %46, ptr %47, align 4, !dbg !26
  store float %45, ptr %48, align 4, !dbg !26
  br label %49, !dbg !27

49:                                               ; preds = %38
  br label %50, !dbg !21

50:                                               ; preds = %49
  %51 = load i64, ptr %7, align 8, !dbg !22
  %52 = add nsw i64 %51, 1, !dbg !24
  store i64 %52, ptr %7, align 8, !dbg !24
  br label %34, !dbg !21, !llvm.loop !28

53:                                               ; preds = %34
  br label %54, !dbg !21

54:                                               ; preds = %53
  %55 = load i64, ptr %9, align 8, !dbg !22
  %56 = load i64, ptr %11, align 8, !dbg !22
  %57 = add nsw i64 %55, %56, !dbg !24
  store i64 %57, ptr %9, align 8, !dbg !24
  %58 = load i64, ptr %10, align 8, !dbg !22
  %59 = load i64, ptr %11, align 8, !dbg !22
  %60 = add nsw i64 %58, %59, !dbg !24
  store i64 %60, ptr %10, align 8, !dbg !24
  br label %21, !dbg !21, !llvm.loop !30

61:                                               ; preds = %27
  call void @__kmpc_for_static_fini(ptr @5, i32 %20), !dbg !29
  %62 = getelementptr inbounds [1 x ptr], ptr %15, i64 0, i64 0
  store ptr %13, ptr %62, align 8
  %63 = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr @6, i64 8, ptr %15, ptr @_omp_reduction_shuffle_and_reduce_func, ptr @_omp_reduction_inter_warp_copy_func), !dbg !29
  %64 = icmp eq i32 %63, 1, !dbg !29
  br i1 %64, label %65, label %78, !dbg !29

65:                                               ; preds = %61
  %66 = getelementptr inbounds nuw { float, float }, ptr %16, i32 0, i32 0, !dbg !23
  %67 = load float, ptr %66, align 4, !dbg !23
  %68 = getelementptr inbounds nuw { float, float }, ptr %16, i32 0, i32 1, !dbg !23
  %69 = load float, ptr %68, align 4, !dbg !23
  %70 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 0, !dbg !23
  %71 = load float, ptr %70, align 4, !dbg !23
  %72 = getelementptr inbounds nuw { float, float }, ptr %13, i32 0, i32 1, !dbg !23
  %73 = load float, ptr %72, align 4, !dbg !23
  %74 = fadd float %67, %71, !dbg !31
  %75 = fadd float %69, %73, !dbg !31
  %76 = getelementptr inbounds nuw { float, float }, ptr %16, i32 0, i32 0, !dbg !31
  %77 = getelementptr inbounds nuw { float, float }, ptr %16, i32 0, i32 1, !dbg !31
  store float %74, ptr %76, align 4, !dbg !31
  store float %75, ptr %77, align 4, !dbg !31
  br label %78, !dbg !29

78:                                               ; preds = %65, %61
  ret void, !dbg !32
}

; Function Attrs: nounwind
declare void @__kmpc_for_static_init_8(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64) #2

; Function Attrs: nounwind
declare void @__kmpc_for_static_fini(ptr, i32) #2

; Function Attrs: convergent noinline norecurse nounwind
define internal void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr noundef %0, ptr noundef %1) #3 {
  %3 = alloca ptr, align 8, !dbg !29
  %4 = alloca ptr, align 8, !dbg !29
  store ptr %0, ptr %3, align 8, !dbg !29
  store ptr %1, ptr %4, align 8, !dbg !29
  %5 = load ptr, ptr %3, align 8, !dbg !29
  %6 = load ptr, ptr %4, align 8, !dbg !29
  %7 = getelementptr inbounds [1 x ptr], ptr %6, i64 0, i64 0, !dbg !29
  %8 = load ptr, ptr %7, align 8, !dbg !29
  %9 = getelementptr inbounds [1 x ptr], ptr %5, i64 0, i64 0, !dbg !29
  %10 = load ptr, ptr %9, align 8, !dbg !29
  %11 = getelementptr inbounds nuw { float, float }, ptr %10, i32 0, i32 0, !dbg !23
  %12 = load float, ptr %11, align 4, !dbg !23
  %13 = getelementptr inbounds nuw { float, float }, ptr %10, i32 0, i32 1, !dbg !23
  %14 = load float, ptr %13, align 4, !dbg !23
  %15 = getelementptr inbounds nuw { float, float }, ptr %8, i32 0, i32 0, !dbg !23
  %16 = load float, ptr %15, align 4, !dbg !23
  %17 = getelementptr inbounds nuw { float, float }, ptr %8, i32 0, i32 1, !dbg !23
  %18 = load float, ptr %17, align 4, !dbg !23
  %19 = fadd float %12, %16, !dbg !31
  %20 = fadd float %14, %18, !dbg !31
  %21 = getelementptr inbounds nuw { float, float }, ptr %10, i32 0, i32 0, !dbg !31
  %22 = getelementptr inbounds nuw { float, float }, ptr %10, i32 0, i32 1, !dbg !31
  store float %19, ptr %21, align 4, !dbg !31
  store float %20, ptr %22, align 4, !dbg !31
  ret void, !dbg !29
}

; Function Attrs: convergent noinline norecurse nounwind
define internal void @_omp_reduction_shuffle_and_reduce_func(ptr noundef %0, i16 noundef signext %1, i16 noundef signext %2, i16 noundef signext %3) #3 {
  %5 = alloca ptr, align 8
  %6 = alloca i16, align 2
  %7 = alloca i16, align 2
  %8 = alloca i16, align 2
  %9 = alloca [1 x ptr], align 8
  %10 = alloca { float, float }, align 8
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
  %18 = getelementptr { float, float }, ptr %16, i64 1
  %19 = load i64, ptr %16, align 8
  %20 = call i32 @__kmpc_get_warp_size()
  %21 = trunc i32 %20 to i16
  %22 = call i64 @__kmpc_shuffle_int64(i64 %19, i16 %13, i16 %21)
  store i64 %22, ptr %10, align 8
  %23 = getelementptr i64, ptr %16, i64 1
  %24 = getelementptr i64, ptr %10, i64 1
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
  call void @"__omp_offloading_0_0_main_l7_omp_outlined_omp$reduction$reduction_func"(ptr %11, ptr %9) #2
  br label %39

38:                                               ; preds = %4
  br label %39

39:                                               ; preds = %38, %37
  %40 = icmp eq i16 %14, 1
  %41 = icmp uge i16 %12, %13
  %42 = and i1 %40, %41
  br i1 %42, label %43, label %54

43:                                               ; preds = %39
  %44 = getelementptr inbounds [1 x ptr], ptr %9, i64 0, i64 0
  %45 = load ptr, ptr %44, align 8
  %46 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0
  %47 = load ptr, ptr %46, align 8
  %48 = getelementptr inbounds { float, float }, ptr %45, i32 0, i32 0
  %49 = load float, ptr %48, align 4
  %50 = getelementptr inbounds { float, float }, ptr %45, i32 0, i32 1
  %51 = load float, ptr %50, align 4
  %52 = getelementptr inbounds { float, float }, ptr %47, i32 0, i32 0
  %53 = getelementptr inbounds { float, float }, ptr %47, i32 0, i32 1
  store float %49, ptr %52, align 4
  store float %51, ptr %53, align 4
  br label %55

54:                                               ; preds = %39
  br label %55

55:                                               ; preds = %54, %43
  ret void
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_warp_size() #2

declare i64 @__kmpc_shuffle_int64(i64, i16, i16)

; Function Attrs: convergent noinline norecurse nounwind
define internal void @_omp_reduction_inter_warp_copy_func(ptr noundef %0, i32 noundef %1) #3 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  %5 = alloca i32, align 4
  store ptr %0, ptr %3, align 8
  store i32 %1, ptr %4, align 4
  %6 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %7 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %8 = and i32 %7, 31
  %9 = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %10 = ashr i32 %9, 5
  %11 = load ptr, ptr %3, align 8
  store i32 0, ptr %5, align 4
  br label %12

12:                                               ; preds = %36, %2
  %13 = load i32, ptr %5, align 4
  %14 = icmp ult i32 %13, 2
  br i1 %14, label %15, label %38

15:                                               ; preds = %12
  %16 = call i32 @__kmpc_global_thread_num(ptr @9), !dbg !29
  call void @__kmpc_barrier(ptr @8, i32 %16), !dbg !29
  %17 = icmp eq i32 %8, 0, !dbg !29
  br i1 %17, label %18, label %24, !dbg !29

18:                                               ; preds = %15
  %19 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0, !dbg !29
  %20 = load ptr, ptr %19, align 8, !dbg !29
  %21 = getelementptr i32, ptr %20, i32 %13, !dbg !29
  %22 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %10, !dbg !29
  %23 = load i32, ptr %21, align 4, !dbg !29
  store volatile i32 %23, ptr addrspace(3) %22, align 4, !dbg !29
  br label %25, !dbg !29

24:                                               ; preds = %15
  br label %25, !dbg !29

25:                                               ; preds = %24, %18
  %26 = call i32 @__kmpc_global_thread_num(ptr @9), !dbg !29
  call void @__kmpc_barrier(ptr @8, i32 %26), !dbg !29
  %27 = load i32, ptr %4, align 4, !dbg !29
  %28 = icmp ult i32 %6, %27, !dbg !29
  br i1 %28, label %29, label %35, !dbg !29

29:                                               ; preds = %25
  %30 = getelementptr inbounds [32 x i32], ptr addrspace(3) @__openmp_nvptx_data_transfer_temporary_storage, i64 0, i32 %6, !dbg !29
  %31 = getelementptr inbounds [1 x ptr], ptr %11, i64 0, i64 0, !dbg !29
  %32 = load ptr, ptr %31, align 8, !dbg !29
  %33 = getelementptr i32, ptr %32, i32 %13, !dbg !29
  %34 = load volatile i32, ptr addrspace(3) %30, align 4, !dbg !29
  store i32 %34, ptr %33, align 4, !dbg !29
  br label %36, !dbg !29

35:                                               ; preds = %25
  br label %36, !dbg !29

36:                                               ; preds = %35, %29
  %37 = add nsw i32 %13, 1, !dbg !29
  store i32 %37, ptr %5, align 4, !dbg !29
  br label %12, !dbg !29

38:                                               ; preds = %12
  ret void, !dbg !29
}

; Function Attrs: nounwind
declare i32 @__kmpc_get_hardware_thread_id_in_block() #2

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) #2

; Function Attrs: convergent nounwind
declare void @__kmpc_barrier(ptr, i32) #4

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)

; Function Attrs: alwaysinline
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) #5

declare void @__kmpc_target_deinit()

attributes #0 = { convergent mustprogress noinline norecurse nounwind optnone "frame-pointer"="all" "kernel" "no-trapping-math"="true" "nvvm.maxclusterrank"="1" "nvvm.maxntid"="64" "omp_target_num_teams"="1" "omp_target_thread_limit"="64" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #1 = { convergent noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #2 = { nounwind }
attributes #3 = { convergent noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" }
attributes #4 = { convergent nounwind }
attributes #5 = { alwaysinline }

!llvm.dbg.cu = !{!0}
!omp_offload.info = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7, !8, !9, !10}
!llvm.ident = !{!11}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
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
!12 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l7", scope: !13, file: !13, line: 7, type: !14, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!13 = !DIFile(filename: "misaligned_shuffle.c", directory: "")
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 7, column: 1, scope: !12)
!17 = !{i64 4}
!18 = !DILocation(line: 7, column: 67, scope: !12)
!19 = !DILocation(line: 8, column: 41, scope: !12)
!20 = distinct !DISubprogram(name: "__omp_offloading_0_0_main_l7_omp_outlined", scope: !13, file: !13, line: 7, type: !14, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 7, column: 1, scope: !20)
!22 = !DILocation(line: 8, column: 8, scope: !20)
!23 = !DILocation(line: 7, column: 63, scope: !20)
!24 = !DILocation(line: 8, column: 3, scope: !20)
!25 = !DILocation(line: 8, column: 29, scope: !20)
!26 = !DILocation(line: 8, column: 38, scope: !20)
!27 = !DILocation(line: 8, column: 34, scope: !20)
!28 = distinct !{!28, !21, !29}
!29 = !DILocation(line: 7, column: 67, scope: !20)
!30 = distinct !{!30, !21, !29}
!31 = !DILocation(line: 7, column: 59, scope: !20)
!32 = !DILocation(line: 8, column: 41, scope: !20)
