belay_test(report LIBRARIES belay_shared)
