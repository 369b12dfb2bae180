"""A static linter for Triton kernels that run on Huawei Ascend NPUs."""
