package diagnose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The causes that lie in a claim or a volume.
const (
	VolumeClaimMissing       Cause = "VolumeClaimMissing"
	VolumeAlreadyBound       Cause = "VolumeAlreadyBound"
	VolumeAccessModeMismatch Cause = "VolumeAccessModeMismatch"
	VolumeTooSmall           Cause = "VolumeTooSmall"
	VolumeSelectorMismatch   Cause = "VolumeSelectorMismatch"
	StorageClassMismatch     Cause = "StorageClassMismatch"
	VolumeAttachFailed       Cause = "VolumeAttachFailed"
	VolumePermissionDenied   Cause = "VolumePermissionDenied"
	VolumeFull               Cause = "VolumeFull"
)

const theMounter = "the workload that mounts the volume"

var claimAdvice = []string{
	"See what the claim asks for: kubectl describe pvc {claim} -n {namespace}",
	"Compare with the volume: kubectl describe pv {volume}",
	"Provide a volume that fits, or create the claim again: most of its spec cannot be edited.",
}

var storageFamily = Family{
	Name: "Storage", clear: "No pod waits for a claim or a mount, and none complains of a full or closed volume.",
	needs: []string{"persistentvolumeclaims"},
	Causes: []Rule{{
		Cause: VolumeClaimMissing, Subject: theMounter, find: eachPod(volumeClaimMissing),
		Meaning: "A pod names a PersistentVolumeClaim that does not exist.",
		Advice:  []string{"Create the claim, or see what it is really called: kubectl get pvc -n {namespace}", "Correct claimName: " + editCommand},
	}, {
		Cause: VolumeAlreadyBound, Subject: theMounter, Advice: claimAdvice, find: unbound(VolumeAlreadyBound),
		Meaning: "The volume that fits the claim is bound to another claim, or was and has not been made available again.",
	}, {
		Cause: VolumeAccessModeMismatch, Subject: theMounter, Advice: claimAdvice, find: unbound(VolumeAccessModeMismatch),
		Meaning: "The claim asks for an access mode or a volume mode that the volume lacks.",
	}, {
		Cause: VolumeTooSmall, Subject: theMounter, Advice: claimAdvice, find: unbound(VolumeTooSmall),
		Meaning: "The claim asks for more than the volume holds.",
	}, {
		Cause: VolumeSelectorMismatch, Subject: theMounter, Advice: claimAdvice, find: unbound(VolumeSelectorMismatch),
		Meaning: "The claim's selector or volumeName matches no volume.",
	}, {
		Cause: StorageClassMismatch, Subject: theMounter, find: unbound(StorageClassMismatch),
		Meaning: "The claim's StorageClass does not exist, is not the volume's, or provides no volume.",
		Advice:  append([]string{"See the classes: kubectl get storageclasses"}, claimAdvice...),
	}, {
		Cause: VolumeAttachFailed, Subject: theMounter,
		Meaning: "A volume cannot be attached to the pod's Node, or mounted there.",
		Advice:  []string{describePod, "See where volumes are attached: kubectl get volumeattachments"},
		find:    either(eachPod(volumeAttachFailed), unplaced(VolumeAttachFailed, "", because("its volume cannot be attached to any Node that would fit it"))),
	}, {
		Cause: VolumePermissionDenied, Subject: theMounter, find: eachContainer(volumePermissionDenied),
		Meaning: "The program may not use its volume: the owner or mode is wrong, or the mount is read-only.",
		Advice:  []string{"Check runAsUser, fsGroup and readOnly against the volume's owner: " + editCommand, readLog},
	}, {
		Cause: VolumeFull, Subject: theMounter, find: eachContainer(volumeFull),
		Meaning: "The program cannot write, because a volume has no space left.",
		Advice:  []string{"Free some space, or enlarge the volume: kubectl get pvc -n {namespace}", readLog},
	}},
}

func claimsOf(p *pod) []string {
	var names []string
	for _, volume := range p.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, p.Name+"-"+volume.Name)
		}
	}
	return names
}

func (s *scene) claim(namespace, name string) *corev1.PersistentVolumeClaim {
	return lookup[*corev1.PersistentVolumeClaim](s, "PersistentVolumeClaim", namespace, name)
}

// missingClaim names a claim that a waiting pod needs, and that is not there.
func (s *scene) missingClaim(p *pod) (string, *remark) {
	if p.Status.Phase != corev1.PodPending {
		return "", nil
	}
	for _, name := range claimsOf(p) {
		said := p.schedulerSays()
		if said != nil && !strings.Contains(said.text, `"`+name+`"`) {
			said = nil
		}
		claim := s.claim(p.Namespace, name)
		gone := claim == nil && (said != nil || s.listed("PersistentVolumeClaim", p.Namespace))
		if gone || claim != nil && (claim.DeletionTimestamp != nil || claim.Status.Phase == corev1.ClaimLost) {
			return name, said
		}
	}
	return "", nil
}

func volumeClaimMissing(s *scene, p *pod) *finding {
	name, said := s.missingClaim(p)
	if name == "" {
		return nil
	}
	state := "does not exist"
	if s.claim(p.Namespace, name) != nil {
		state = "is being deleted, or has lost its volume"
	}
	f := p.finding(shown, "cannot start: its PersistentVolumeClaim %s %s.", name, state).confirmedBy(said).
		quoting(p.Pod, "persistentVolumeClaim.claimName: "+name).named("claim", name)
	if s.claimQuota(p.Namespace).quota != nil {
		f.confidence = possible
	}
	return f
}

// creating reports whether the kubelet has yet to start any of the pod's containers.
func (p *pod) creating() bool {
	return p.Status.Phase == corev1.PodPending && p.Spec.NodeName != "" && len(p.containers) > 0 &&
		(p.containers[0].waiting("ContainerCreating", "PodInitializing") || p.containers[0].status.Name == "") && p.containers[0].exit() == nil
}

// mountFailures are the kubelet's complaints about the volumes of a pod that still waits for them.
func (p *pod) mountFailures() remarks {
	if !p.creating() || p.condition(corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return nil
	}
	return remarksOf(p.events("FailedAttachVolume", "FailedMount", "FailedMapVolume"))
}

func volumeAttachFailed(_ *scene, p *pod) *finding {
	failures := p.mountFailures()
	if failures.with(slices.Concat(secretWordings, configMapWordings, []string{"permission denied"})...) != nil {
		return nil
	}
	failures = filter(failures, func(r *remark) bool { return !has(r.text, "failed to sync", "not registered") })
	said := cmp.Or(first(failures, func(r *remark) bool { return !has(r.text, "unmounted volumes=") }), failures.newest())
	if said == nil {
		return nil
	}
	f := p.finding(shown, "cannot start: a volume cannot be attached or mounted on Node %s: %s.", p.Spec.NodeName, said).said(said)
	if p.owner.ready > 0 && p.age() < settling {
		f.confidence = faint
	}
	return f
}

// dataMounts are the container's mounts that a program might write to.
func (c *container) dataMounts() []corev1.VolumeMount {
	return filter(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
		volume := first(c.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		return volume.Projected == nil && volume.Secret == nil && volume.ConfigMap == nil && volume.DownwardAPI == nil
	})
}

var absolutePath = regexp.MustCompile(`(?:^|[\s'"(=:])(/[\w.@-][\w./@-]*)`)

// mountNamed finds the mount that a line is about, and tells whether the line has a path at all.
func mountNamed(line string, mounts []corev1.VolumeMount) (mount corev1.VolumeMount, anyPath bool) {
	paths := absolutePath.FindAllStringSubmatch(line, -1)
	return first(mounts, func(m corev1.VolumeMount) bool {
		return slices.ContainsFunc(paths, func(match []string) bool { return strings.HasPrefix(match[1]+"/", path.Clean(m.MountPath)+"/") })
	}), len(paths) > 0
}

func volumePermissionDenied(_ *scene, c *container) *finding {
	denied := func(confidence float64, mount corev1.VolumeMount, said *remark) *finding {
		return c.finding(confidence, "may not use the volume that container %s mounts at %s: %s.", c.Name, mount.MountPath, said).
			said(said).quoting(c.pod.Pod, "mountPath: "+mount.MountPath).
			field(c.pod.Pod, c.path("securityContext.runAsUser"), "spec.securityContext.runAsUser")
	}
	data := c.dataMounts()
	if said := c.mountDenied(); said != nil && len(data) > 0 {
		return denied(shown, data[0], said)
	}
	for _, complaint := range c.ownComplaints() {
		said := complaint.remark(signFileDenied)
		if said == nil || !complaint.telling() || complaint.shows(signCommandNotFound) || has(said.text, "bind", "listen ", "socket") {
			continue
		}
		switch mount, anyPath := mountNamed(said.text, c.VolumeMounts); {
		case mount.Name != "":
			return denied(shown, mount, said)
		case len(data) > 0 && !anyPath && (complaint.fatal() || complaint.harmful()):
			return denied(likely, data[0], said)
		}
	}
	return c.silentOnVolume(data)
}

// mountDenied is the kubelet's or the runtime's word that a volume is closed to them.
func (c *container) mountDenied() *remark {
	if c.status.State.Running != nil || c.pod.ready() {
		return nil
	}
	return first(append(c.messages("Failed"), c.pod.mountFailures()...), func(r *remark) bool {
		return has(r.text, "permission denied", "read-only file system", "operation not permitted") && has(r.text, "mount", "chdir", "mkdir", "volume")
	})
}

// silentOnVolume guesses at a container that dies at once with no log, and cannot own its claim.
func (c *container) silentOnVolume(data []corev1.VolumeMount) *finding {
	if !c.crashing() || c.setup() || c.lastWords() != nil || len(data) == 0 || c.lastRun() > settling {
		return nil
	}
	user := cmp.Or(ptr.Deref(c.SecurityContext, corev1.SecurityContext{}).RunAsUser, ptr.Deref(c.pod.Spec.SecurityContext, corev1.PodSecurityContext{}).RunAsUser)
	stored := slices.ContainsFunc(c.pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.Name == data[0].Name && (v.PersistentVolumeClaim != nil || v.HostPath != nil)
	})
	if !stored || ptr.Deref(user, 0) == 0 && !data[0].ReadOnly {
		return nil
	}
	return c.finding(possible, "exits as it starts, and left no log. Container %s may be unable to write to %s.", c.Name, data[0].MountPath).state(c)
}

func volumeFull(_ *scene, c *container) *finding {
	said := showing(c.ownComplaints(), signDiskFull).remark(signDiskFull)
	if said == nil || has(said.text, "watch") { // inotify reports its own limit as ENOSPC
		return nil
	}
	where := "its disk"
	if mount, _ := mountNamed(said.text, c.VolumeMounts); mount.Name != "" {
		where = "the volume at " + mount.MountPath
	}
	return c.finding(shown, "has no space left on %s: container %s logs %s.", where, c.Name, said).said(said)
}
