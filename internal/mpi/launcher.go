package mpi

// This file reads what the launcher says of a process, which holds even if the library does not join the job.

import (
	"fmt"
	"os"
)

// firstSet returns the first of some environment variables that has a value. Those of an mpiexec must come before
// Slurm's, because within an allocation it starts its own daemons through srun.
func firstSet(names ...string) (name, value string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			return name, value
		}
	}
	return "", ""
}

// checkAlone refuses a job of one rank if the launcher started more. SLURM_NTASKS is no evidence, since a batch script has it too.
func checkAlone(l *library) error {
	name, ranks := firstSet("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
	if ranks == "" || ranks == "1" {
		return nil
	}
	return fmt.Errorf("%s is %s, but %s has not joined that job, and each rank would fit alone; "+
		"use the mpiexec that belongs to the library, have srun load an MPI plugin that the library supports, "+
		"or name the launcher's library in KITHDB_MPI_LIBRARY", name, ranks, l.name())
}

// FirstOnMachine reports whether this is the first rank that the launcher started on its machine, or there is no launcher.
func FirstOnMachine() bool {
	_, rank := firstSet("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID", "PMI_RANK", "PMIX_RANK")
	return rank == "" || rank == "0"
}
