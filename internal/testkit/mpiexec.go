package testkit

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// MPIExec returns an Isolated job under the mpiexec that is first on PATH.
func MPIExec(t *testing.T, args ...string) *exec.Cmd {
	return Isolated(t, append([]string{"mpiexec"}, args...)...)
}

// Isolated returns a command that runs in a network namespace with only loopback, and finds the library of mpiexec.
// Ranks talk over TCP there, as they would between machines.
func Isolated(t *testing.T, args ...string) *exec.Cmd {
	launcher := Program(t, "mpiexec")
	unshare := Program(t, "unshare")
	Program(t, "ip")
	if exec.Command(unshare, "-rn", "true").Run() != nil {
		Skip(t, "the right to make a network namespace")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	job := exec.CommandContext(ctx, unshare, append([]string{"-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, args...)...)
	job.Env = append(os.Environ(), "LD_LIBRARY_PATH="+filepath.Join(filepath.Dir(launcher), "..", "lib"),
		"MPIR_CVAR_NOLOCAL=1", "MPIR_CVAR_CH4_PROGRESS_THROTTLE=1", "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=64", // ranks outnumber cores
		"UCX_TLS=tcp,self", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
	return job
}
