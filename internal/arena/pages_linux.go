package arena

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages, which save page faults and misses of the address cache.
func adviseHugePages(m []byte) {
	if len(m) >= hugePage {
		_ = unix.Madvise(m, unix.MADV_HUGEPAGE) // only a hint
	}
}

// refuseHugePages keeps to small pages, so that a mapping takes no more memory than is touched.
func refuseHugePages(m []byte) { _ = unix.Madvise(m, unix.MADV_NOHUGEPAGE) } // it fails where there are none
