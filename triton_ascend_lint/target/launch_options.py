"""The keywords that a launch may pass to the compiler or the runtime instead of the kernel."""

from __future__ import annotations

_OPTIONS = frozenset(
    """
    add_auto_scheduling allow_fp8e4nv allowed_dot_input_precisions arch auto_blockify_size auto_tile_and_bind_subblock
    auto_vectorize_v2_max_fused_ops_num backend_name bisheng_options cluster_dims compile_mode compile_on_910_95 debug
    default_dot_input_precision extern_libs force_simt_only force_simt_template hfusion_enable_multiple_consumer_fusion
    inject_barrier_all inject_block_all inter_cache_num intra_cache_num ir_override kernel_name kpack launch_pdl
    launch_cooperative_grid llvm_version load_cache_num matrix_instr_nonkdim max_num_imprecise_acc_default maxnreg
    mix_mode multibuffer num_buffers_warp_spec num_consumer_groups num_ctas num_stages num_warps optimize_epilogue
    optimize_dynamic_offset parallel_mode prevec_max_fused_ops_num reg_dec_producer reg_inc_consumer sanitize_overflow
    set_workspace_multibuffer shared_mem_dynamic_size simt_stack_limit stream supported_fp8_dtypes sync_solver
    tile_mix_cube_loop tile_mix_vector_loop unit_flag use_bytecode vf_fusion_mode vf_merge_level warp_size waves_per_eu
    code_motion deprecated_fp8_dtypes instrumentation_mode multibuffer_mode ops_reorder plan_memory_strategy
    storage_align
    """.split()  # noqa: SIM905
)
# Each release adds switches of these families.
_FAMILIES = ("enable_", "disable_", "limit_auto_", "buf_slot_num_")


def is_launch_option(keyword: str) -> bool:
    return keyword in _OPTIONS or keyword.startswith(_FAMILIES)
