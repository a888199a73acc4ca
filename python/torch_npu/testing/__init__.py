"""The test case that projects written for the vendor's torch_npu derive from."""
