package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// mismatch is one reason why a claim is not bound.
type mismatch struct {
	cause      Cause
	confidence float64
	reason     string
	// weight says how unlikely it is that the volume was meant for the claim.
	weight                int
	volume                *corev1.PersistentVolume
	claimPath, volumePath string
}

// unbound finds the pods that wait for a claim which is unbound for one reason.
func unbound(cause Cause) finder {
	return eachPod(func(s *scene, p *pod) *finding {
		if !p.rejected() {
			return nil
		}
		for _, name := range claimsOf(p) {
			claim := s.claim(p.Namespace, name)
			if claim == nil || claim.Status.Phase != corev1.ClaimPending || s.awaitsConsumer(p, claim) {
				continue
			}
			if why := s.whyUnbound(claim); why.cause == cause {
				f := p.finding(why.confidence, "cannot start: its claim %s is not bound, because %s.", name, why.reason).
					named("claim", name).field(claim, why.claimPath)
				if why.volume != nil {
					f.named("volume", why.volume.Name).field(why.volume, why.volumePath)
				}
				return f.said(s.binderSays(claim).newest()).said(p.schedulerSays()).field(claim, "status.phase")
			}
		}
		return nil
	})
}

func (s *scene) binderSays(claim *corev1.PersistentVolumeClaim) remarks {
	return remarksOf(s.eventsOf(evidence.RefOf(claim), "ProvisioningFailed", "FailedBinding", "VolumeMismatch", "ExternalProvisioning"))
}

func (s *scene) classOf(claim *corev1.PersistentVolumeClaim) (string, *storagev1.StorageClass) {
	name := cmp.Or(claim.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.Spec.StorageClassName, ""))
	return name, lookup[*storagev1.StorageClass](s, "StorageClass", "", name)
}

// awaitsConsumer reports whether a claim is unbound only because its pod has no Node for another reason.
func (s *scene) awaitsConsumer(p *pod, claim *corev1.PersistentVolumeClaim) bool {
	_, class := s.classOf(claim)
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer && s.placement(p).obstacle != ""
}

func (s *scene) whyUnbound(claim *corev1.PersistentVolumeClaim) mismatch {
	why, known := s.bindings[claim]
	if !known {
		why = s.matchClaim(claim)
		s.bindings[claim] = why
	}
	return why
}

func (s *scene) matchClaim(claim *corev1.PersistentVolumeClaim) mismatch {
	name, class := s.classOf(claim)
	said := s.binderSays(claim)
	noClass := mismatch{cause: StorageClassMismatch, confidence: proven, claimPath: "spec.storageClassName"}
	if class != nil && class.Provisioner != "kubernetes.io/no-provisioner" && claim.Spec.VolumeName == "" {
		return s.notProvisioned(claim, class, said)
	}
	nearest, fits := s.nearestVolume(claim, name)
	switch {
	case fits:
		return mismatch{}
	case name != "" && class == nil && (nearest.volume == nil || nearest.volume.Spec.StorageClassName != name) &&
		(said.with("not found") != nil || !s.unread("storageclasses", "")):
		noClass.reason = fmt.Sprintf("its StorageClass %s does not exist", name)
	case nearest.cause != "":
		return nearest
	case s.unread("persistentvolumes", ""):
		return mismatch{}
	case claim.Spec.VolumeName != "" || claim.Spec.Selector != nil:
		return mismatch{cause: VolumeSelectorMismatch, confidence: likely, reason: "the volume that it names or selects does not exist", claimPath: "spec.volumeName"}
	default:
		noClass.confidence, noClass.reason = likely, "no volume of its class exists, and nothing provisions one"
	}
	return noClass
}

func (s *scene) notProvisioned(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, said remarks) mismatch {
	switch {
	case said.with("access mode", "accessmode", "volume capabilit", "multi-node", "multi node") != nil:
		return mismatch{cause: VolumeAccessModeMismatch, confidence: shown, claimPath: "spec.accessModes", reason: "its provisioner does not offer the access mode"}
	case claim.Spec.Selector != nil:
		return mismatch{cause: VolumeSelectorMismatch, confidence: likely, claimPath: "spec.selector", reason: "no volume matches its selector, and such a claim is not provisioned"}
	case s.within(settling, claim.CreationTimestamp.Time) && said.with("failed") == nil:
		return mismatch{}
	}
	return mismatch{
		cause: StorageClassMismatch, confidence: inferred, claimPath: "spec.storageClassName",
		reason: fmt.Sprintf("the provisioner %s of its StorageClass makes no volume for it", class.Provisioner),
	}
}

// nearestVolume finds the volume that was most likely meant for a claim, and what is wrong with it.
func (s *scene) nearestVolume(claim *corev1.PersistentVolumeClaim, class string) (nearest mismatch, fits bool) {
	least := 0
	for _, volume := range s.Objects.Volumes {
		if claim.Spec.VolumeName != "" && claim.Spec.VolumeName != volume.Name {
			continue
		}
		found := mismatches(claim, class, volume)
		if len(found) == 0 {
			return mismatch{}, true
		}
		total := 0
		for _, m := range found {
			total += m.weight
		}
		if volume.Spec.ClaimRef != nil && volume.Spec.StorageClassName != class && claim.Spec.VolumeName == "" {
			continue // another's, and of another kind
		}
		if stem(volume.Name) == stem(claim.Name) {
			total -= 2
		}
		if nearest.volume == nil || total < least {
			nearest, least = found[0], total
		}
	}
	return nearest, false
}

// mismatches applies the tests of the volume binder, the most basic first.
func mismatches(claim *corev1.PersistentVolumeClaim, class string, volume *corev1.PersistentVolume) []mismatch {
	var found []mismatch
	note := func(cause Cause, weight int, claimPath, volumePath, format string, args ...any) {
		found = append(found, mismatch{cause, shown, "volume " + volume.Name + " " + fmt.Sprintf(format, args...), weight, volume, claimPath, volumePath})
	}
	if holder := volume.Spec.ClaimRef; holder != nil && (holder.Name != claim.Name || holder.Namespace != claim.Namespace || differ(holder.UID, claim.UID)) {
		note(VolumeAlreadyBound, 2, "spec.volumeName", "spec.claimRef.name", "is held by another claim, %s/%s", holder.Namespace, holder.Name)
	} else if volume.Status.Phase == corev1.VolumeReleased {
		note(VolumeAlreadyBound, 2, "spec.volumeName", "status.phase", "was released by an earlier claim, and is not available")
	}
	if volume.Spec.StorageClassName != class {
		note(StorageClassMismatch, 3, "spec.storageClassName", "spec.storageClassName", "is of class %q, not %q", volume.Spec.StorageClassName, class)
	}
	if claim.Spec.Selector != nil && claim.Spec.VolumeName == "" && !selects(claim.Spec.Selector, volume.Labels) {
		note(VolumeSelectorMismatch, 1, "spec.selector", "metadata.labels", "lacks the labels of the claim's selector")
	}
	if mode := first(claim.Spec.AccessModes, func(m corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(volume.Spec.AccessModes, m) }); mode != "" {
		note(VolumeAccessModeMismatch, 1, "spec.accessModes", "spec.accessModes", "does not offer the access mode %s", mode)
	}
	if mode := ptr.Deref(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem); mode != ptr.Deref(volume.Spec.VolumeMode, corev1.PersistentVolumeFilesystem) {
		note(VolumeAccessModeMismatch, 1, "spec.volumeMode", "spec.volumeMode", "is not of the volume mode %s", mode)
	}
	if asked, size := claim.Spec.Resources.Requests.Storage(), volume.Spec.Capacity.Storage(); asked.Cmp(*size) > 0 {
		note(VolumeTooSmall, 1, "spec.resources.requests.storage", "spec.capacity.storage", "holds %s, and the claim asks for %s", size, asked)
	}
	return found
}
