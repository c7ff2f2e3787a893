package recovery

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/topology"
)

type change = func(*world)

func at(offset time.Duration) *metav1.Time { return new(metav1.NewTime(noon.Add(offset))) }

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "shop", Name: name, CreationTimestamp: *at(-24 * time.Hour)}
}

// changed is a well world whose namespace was read whole, with an hour-old pod and no outside checks.
func changed(changes []change) *world {
	w := well()
	w.Investigation.Namespace, w.Investigation.CreationTimestamp = "shop", *at(-10 * time.Minute)
	w.Investigation.Spec, w.capture.Checks, w.capture.CapturedAt = v1alpha1.InvestigationSpec{}, nil, noon.Add(
		time.Minute,
	)
	s := &w.Investigation.Status
	s.FinishedAt, s.Hypotheses = at(-10*time.Minute), []v1alpha1.Hypothesis{{Subject: subject}}
	s.History = []v1alpha1.HistoryEntry{{Turn: v1alpha1.TurnDiagnosed}}
	w.pod.CreationTimestamp, w.pod.Labels = *at(-time.Hour), map[string]string{"app": "web"}
	w.set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: "web:1"}}
	w.add(&corev1.ServiceAccount{ObjectMeta: named("default")})
	for _, change := range changes {
		change(w)
	}
	return w
}

func (w *world) add(objects ...evidence.Object) {
	w.capture.Objects = append(w.capture.Objects, objects...)
}

func (w *world) remove(objects ...evidence.Object) {
	w.capture.Objects = slices.DeleteFunc(
		w.capture.Objects,
		func(o evidence.Object) bool { return slices.Contains(objects, o) },
	)
}

// expectVerdict checks what comes of a world once the hold is over: a reason of Recovered, or the check that fails.
func expectVerdict(t *testing.T, want string, changes []change) {
	t.Helper()
	w, now := changed(changes), noon.Add(time.Minute)
	w.Investigation.Status.Recovery = nil
	checks := w.assess(now)
	verdict := Rules{Hold: time.Minute}.Judge(checks, Fix{}, now.Add(2*time.Minute))
	NewWithT(t).Expect(verdict.Reason + " " + verdict.Message).To(MatchRegexp(want))
}

const (
	recovers = "^ChecksPassed"
	closes   = "^SubjectGone"
)

func podUnready(w *world) { w.pod.Status.Conditions[0].Status = corev1.ConditionFalse }
func deleteAll(w *world)  { w.remove(w.set, w.pod) }
func firing(w *world)     { w.Investigation.Spec.Alerts = []v1alpha1.Alert{{Name: "Down"}} }
func resolved(w *world)   { w.Investigation.Spec.Alerts = []v1alpha1.Alert{{ResolvedAt: at(0)}} }
func lookedWell(w *world) { w.Investigation.Status.LookedWell = true }

func fromEvent(w *world) { w.Investigation.Spec.Alerts = []v1alpha1.Alert{{NeverResolves: true}} }

func scaledToZero(w *world) {
	w.set.Spec.Replicas = new(int32(0))
	w.remove(w.pod)
}

func inconclusive(w *world) {
	w.Investigation.Status.Cause, w.Investigation.Status.Outcome = "", v1alpha1.OutcomeInconclusive
	w.Diagnosis.Outcome = v1alpha1.OutcomeInconclusive
}

func found(h diagnose.Hypothesis) change {
	return func(w *world) { w.Diagnosis.Hypotheses = append(w.Diagnosis.Hypotheses, h) }
}

var oldCause = found(diagnose.Hypothesis{Cause: "OutOfMemory", Subject: subject, Confidence: 0.9})

// about makes something else the subject, and web its victim.
func about(kind, namespace, name string) change {
	return func(w *world) {
		s := &w.Investigation.Status
		s.Subject = new(topology.Ref(kind, namespace, name))
		s.Hypotheses = []v1alpha1.Hypothesis{{Subject: *s.Subject, BlastRadius: []evidence.Ref{subject}}}
	}
}

func node(name string, ready corev1.ConditionStatus) change {
	return func(w *world) {
		w.add(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
		})
	}
}

func service(app string) change {
	return func(w *world) {
		w.add(&corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Selector: map[string]string{"app": app}}})
	}
}

func operatorSays(ready string) change {
	return func(w *world) {
		w.Investigation.Status.Subject = w.addOperator()
		owner := w.capture.Objects[len(w.capture.Objects)-1].(*unstructured.Unstructured)
		owner.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": ready}}}
	}
}

func job(end batchv1.JobConditionType) change {
	return func(w *world) {
		w.Investigation.Status.Subject = new(topology.Ref("Job", "shop", "migrate"))
		w.add(&batchv1.Job{ObjectMeta: named("migrate"), Status: batchv1.JobStatus{
			Conditions: []batchv1.JobCondition{{Type: end, Status: corev1.ConditionTrue, LastTransitionTime: *at(0)}},
		}})
	}
}

func cronJob(lastSuccess time.Duration) change {
	return func(w *world) {
		w.Investigation.Status.Subject = new(topology.Ref("CronJob", "shop", "report"))
		w.add(
			&batchv1.CronJob{ObjectMeta: named("report"), Status: batchv1.CronJobStatus{LastSuccessfulTime: at(lastSuccess)}},
		)
	}
}

func gap(kind evidence.GapType, source evidence.Source) change {
	return func(w *world) { w.capture.Gaps = append(w.capture.Gaps, &evidence.Gap{Type: kind, Source: source}) }
}

func TestEveryKindOfSubjectMustBeWell(t *testing.T) {
	quota, onNode, inService := about("Namespace", "", "shop"), about("Node", "", "a"), about("Service", "shop", "web")
	for name, c := range map[string]struct {
		want    string
		changes []change
	}{
		"a quota was raised":          {recovers, []change{quota}},
		"and the new pods crash":      {"AffectedWell: Pod web-0", []change{quota, podUnready}},
		"and there are still no pods": {"AffectedWell: .*no pods", []change{quota, func(w *world) { w.remove(w.pod) }}},
		"a Node is back":              {recovers, []change{onNode, node("a", "True")}},
		"a Node is still down":        {"SubjectWell: Node/a is not ready", []change{onNode, node("a", "Unknown")}},
		"a Node was replaced":         {recovers, []change{onNode, node("b", "True")}},
		"its pods have not moved":     {"AffectedWell", []change{onNode, node("b", "True"), podUnready}},
		"a Service serves":            {recovers, []change{inService, service("web")}},
		"it still selects nothing":    {"SubjectWell: .*no ready pod", []change{inService, service("wbe")}},
		"its backend is unready":      {"PodsReady", []change{inService, service("web"), podUnready}},
		"a custom resource is ready":  {recovers, []change{operatorSays("True")}},
		"it says that it is not":      {"SubjectWell", []change{operatorSays("False")}},
		"its pod is unready":          {"PodsReady", []change{operatorSays("True"), podUnready}},
		"a Job has finished":          {recovers, []change{job(batchv1.JobComplete)}},
		"a Job has failed":            {"PodsReady: Job migrate has failed", []change{job(batchv1.JobFailed)}},
		"a CronJob ran again":         {recovers, []change{cronJob(0)}},
		"its failed Job was deleted":  {"PodsReady: .*has not run", []change{cronJob(-time.Hour)}},
		"a pod was replaced": {recovers, []change{
			about("Pod", "shop", "web-1"), func(w *world) { w.pod.GenerateName = "web-" },
		}},
		"the old cause is over": {recovers, []change{
			found(diagnose.Hypothesis{Cause: "OutOfMemory", Subject: subject, Confidence: 0.9, EndedAt: at(0)}),
		}},
	} {
		t.Run(name, func(t *testing.T) { expectVerdict(t, c.want, c.changes) })
	}
}

func TestAnIncidentWithNoCauseEnds(t *testing.T) {
	guess := func(confidence float64) change { return found(diagnose.Hypothesis{Cause: "X", Confidence: confidence}) }
	for name, c := range map[string]struct {
		want    string
		changes []change
	}{
		"its alert has resolved":        {recovers, []change{lookedWell, resolved}},
		"its alert still fires":         {"CauseGone: .*still fires", []change{firing}},
		"its alert came from an Event":  {recovers, []change{fromEvent}},
		"what was unwell is well":       {recovers, nil},
		"nothing was ever seen":         {"CauseGone: Nothing was seen", []change{lookedWell}},
		"a pod is still unready":        {"PodsReady", []change{resolved, podUnready}},
		"the rules have a guess":        {"CauseGone", []change{resolved, guess(0.55)}},
		"they see only an oddity":       {recovers, []change{resolved, guess(0.35)}},
		"the namespace has many Events": {recovers, []change{resolved, gap(evidence.GapTruncated, "events")}},
		"its pods cannot be read":       {"EvidenceRead", []change{resolved, gap(evidence.GapFailed, "pods")}},
		"its own logs were left out":    {"EvidenceRead", []change{resolved, gap(evidence.GapTruncated, "logs")}},
	} {
		t.Run(name, func(t *testing.T) { expectVerdict(t, c.want, append([]change{inconclusive}, c.changes...)) })
	}
}

func TestASubjectThatIsGoneClosesWithNoRecovery(t *testing.T) {
	victim := func(w *world) {
		w.add(&corev1.Pod{ObjectMeta: named("front")})
		w.Investigation.Status.Hypotheses[0].BlastRadius = []evidence.Ref{topology.Ref("Pod", "shop", "front")}
	}
	for name, c := range map[string]struct {
		want    string
		changes []change
	}{
		"deleted":                      {closes + " StatefulSet/web no longer exists", []change{deleteAll, resolved}},
		"deleted, with no alert":       {closes, []change{deleteAll}},
		"its pods are yet to go":       {closes, []change{func(w *world) { w.remove(w.set) }, podUnready, oldCause, resolved}},
		"its alert still fires":        {"AlertsResolved", []change{deleteAll, firing}},
		"a caller misses it":           {"AffectedWell: Pod front", []change{deleteAll, resolved, victim}},
		"its kind cannot be read":      {"RolloutComplete", []change{deleteAll, resolved, gap(evidence.GapFailed, "statefulsets")}},
		"scaled to zero":               {closes + " .*scaled to zero", []change{scaledToZero, resolved}},
		"zero is the fault":            {"^Unresolved", []change{scaledToZero, oldCause}},
		"until its alert resolves":     {closes, []change{scaledToZero, oldCause, resolved}},
		"a bare pod was deleted":       {closes, []change{func(w *world) { w.Investigation.Status.Subject = new(topology.Ref("Pod", "shop", "debug")) }}},
		"what a quota refused is gone": {closes, []change{about("Namespace", "", "shop"), deleteAll, resolved}},
		"it was never there":           {"^Unresolved", []change{deleteAll, inconclusive, lookedWell}},
	} {
		t.Run(name, func(t *testing.T) { expectVerdict(t, c.want, c.changes) })
	}
}

func mounts(source corev1.VolumeSource) change {
	return func(w *world) { w.set.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: source}} }
}

var readsSettings = mounts(corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
	LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}, Items: []corev1.KeyToPath{{Key: "url"}},
}})

// settings were last edited at that time.
func settings(key string, edited time.Duration) change {
	return func(w *world) {
		configMap := &corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{key: "x"}}
		configMap.ManagedFields = []metav1.ManagedFieldsEntry{
			{Manager: "kubectl", Time: at(edited), FieldsV1: metav1.NewFieldsV1(`{"f:data":{"f:url":{}}}`)},
		}
		w.add(configMap)
	}
}

func blames(changed time.Duration) change {
	return blamesChange("ConfigMap settings was edited by kubectl", "kubectl", changed)
}

func blamesRollout(by string, changed time.Duration) change {
	return blamesChange("StatefulSet/web was rolled out from revision 1 to 2", by, changed)
}

func blamesChange(summary, by string, changed time.Duration) change {
	return func(w *world) {
		w.Investigation.Status.Hypotheses[0].Change = &v1alpha1.Change{Summary: summary, By: by, At: at(changed)}
	}
}

// urlWas journals the values that the settings had, oldest first, a minute apart until the last edit.
func urlWas(edited time.Duration, values ...string) change {
	return func(w *world) {
		journal := &evidence.NamespaceJournal{Namespace: "shop"}
		for i := len(values) - 1; i > 0; i-- {
			journal.Entries = append(journal.Entries, &evidence.JournalEntry{
				Object: topology.Ref("ConfigMap", "shop", "settings"), Action: evidence.Edited, By: "kubectl",
				At:     at(edited - time.Duration(len(journal.Entries))*time.Minute).Time,
				Fields: []v1alpha1.FieldChange{{Path: "data.url", Before: values[i-1], After: values[i]}},
			})
		}
		w.capture.Journal = append(w.capture.Journal, journal)
	}
}

func event(kind, name, reason, message string, when time.Duration) change {
	return func(w *world) {
		w.add(&corev1.Event{
			ObjectMeta: named("event"), Reason: reason, Message: message, LastTimestamp: *at(when),
			InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: "shop", Name: name},
		})
	}
}

func podQuota(used, hard string) change {
	return func(w *world) {
		w.add(&corev1.ResourceQuota{ObjectMeta: named("team"), Status: corev1.ResourceQuotaStatus{
			Used: corev1.ResourceList{
				"pods": resource.MustParse(used),
			},
			Hard: corev1.ResourceList{"pods": resource.MustParse(hard)},
		}})
	}
}

func TestAPodThatStartedNowMustBeWellToo(t *testing.T) {
	const fails, recently, longAgo = "NextPodStarts: .*", -20 * time.Minute, -2 * time.Hour
	readsSecret := mounts(corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}})
	noSecret := func(pod string, when time.Duration) change {
		return event("Pod", pod, "FailedMount", `MountVolume.SetUp failed for volume "v" : secret "tls" not found`, when)
	}
	noImage := func(image string) change {
		return event("Pod", "web-1", "Failed", `Failed to pull image "`+image+`": not found`, recently)
	}
	crashed := event("Pod", "web-1", "BackOff", "Back-off restarting failed container app", recently+time.Minute)
	for name, c := range map[string]struct {
		want    string
		changes []change
	}{
		"its ConfigMap is there": {recovers, []change{readsSettings, settings("url", longAgo)}},
		"its ConfigMap is gone":  {fails + "ConfigMap settings does not exist", []change{readsSettings}},
		"its key is gone":        {fails + "no key url", []change{readsSettings, settings("uri", longAgo)}},
		"its claim is gone": {fails + "claim data", []change{
			mounts(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}),
		}},
		"its account is gone": {fails + "ServiceAccount web", []change{
			func(w *world) { w.set.Spec.Template.Spec.ServiceAccountName = "web" },
		}},
		"its Secret was missed since":  {fails + "Secret tls", []change{readsSecret, noSecret("web-1", recently)}},
		"a pod has started after that": {recovers, []change{readsSecret, noSecret("web-1", longAgo)}},
		"another workload missed it":   {recovers, []change{readsSecret, noSecret("web-admin-0", recently)}},
		"its image cannot be pulled":   {fails + "image web:1", []change{noImage("web:1")}},
		"another image could not":      {recovers, []change{noImage("web:2")}},
		"a webhook refuses its pods": {fails + "refused", []change{
			event("StatefulSet", "web", "FailedCreate", `admission webhook "policy" denied the request`, recently),
		}},
		"the quota is overdrawn":          {fails + "pods at 3 of 2", []change{podQuota("3", "2")}},
		"the quota is just full":          {recovers, []change{podQuota("2", "2")}},
		"the blamed edit is still there":  {fails + "fault began", []change{readsSettings, settings("url", recently), blames(recently)}},
		"pods crashed on an edit":         {fails + "crashed", []change{readsSettings, settings("url", recently), crashed}},
		"they crashed for a later change": {recovers, []change{readsSettings, settings("url", recently), crashed, blamesRollout("helm", recently+time.Second)}},
		"an edit came with the blamed rollout": {fails + "may fail.*came with", []change{
			readsSettings, settings("url", recently), urlWas(recently, "a", "x"), blamesRollout("kubectl", recently),
		}},
		"it came a moment before": {fails + "may fail.*came with", []change{
			readsSettings, settings("url", recently), blamesRollout("kubectl", recently+2*time.Second),
		}},
		"it came with a blamed edit of another ConfigMap": {fails + "may fail.*came with", []change{
			readsSettings, settings("url", recently), blamesChange("ConfigMap settings-2 was edited", "kubectl", recently),
		}},
		"it only went back to earlier values": {recovers, []change{
			readsSettings, settings("url", recently), urlWas(recently, "x", "a", "x"), blamesRollout("kubectl", recently),
		}},
		"the blamed edit was corrected":  {recovers, []change{readsSettings, settings("url", 0), blames(recently)}},
		"nothing speaks against an edit": {recovers, []change{readsSettings, settings("url", recently)}},
	} {
		t.Run(name, func(t *testing.T) { expectVerdict(t, c.want, c.changes) })
	}
}

func TestOnlyAFaultIsARelapse(t *testing.T) {
	starting := func(w *world) { w.pod.CreationTimestamp, w.set.Generation = *at(time.Minute), 3 }
	elsewhere := found(diagnose.Hypothesis{Cause: "VolumeFull", Confidence: 0.9, BlastRadius: []evidence.Ref{subject}})
	for name, c := range map[string]struct {
		want    Weight
		changes []change
	}{
		"all is well":                   {NoSign, nil},
		"the cause is back":             {Confirmed, []change{oldCause}},
		"another fault of the subject":  {Confirmed, []change{found(diagnose.Hypothesis{Subject: subject, Confidence: 0.9})}},
		"the old fault is told as over": {NoSign, []change{found(diagnose.Hypothesis{Subject: subject, Confidence: 0.9, EndedAt: at(0)})}},
		"a dependency's fault":          {NoSign, []change{elsewhere}},
		"from which it suffers":         {Confirmed, []change{elsewhere, podUnready}},
		"a new fault of the victim": {Confirmed, []change{
			about("ConfigMap", "shop", "settings"), podUnready, starting,
			found(diagnose.Hypothesis{Subject: subject, Confidence: 0.9}),
		}},
		"a pod is unready":          {Suspected, []change{podUnready}},
		"its ConfigMap was deleted": {Suspected, []change{readsSettings}},
		"a sound rollout":           {NoSign, []change{podUnready, starting}},
		"it was deleted":            {NoSign, []change{deleteAll}},
		"it was scaled to zero":     {NoSign, []change{scaledToZero, found(diagnose.Hypothesis{Cause: "ScaledToZero", Subject: subject, Confidence: 0.9})}},
		"its pods cannot be read":   {NoSign, []change{func(w *world) { w.remove(w.pod) }, gap(evidence.GapFailed, "pods")}},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), changed(c.changes)
			w.assess(noon)
			relapse := w.Relapse()
			g.Expect(Weigh(relapse, w.Investigation.Status.Recovery, noon)).To(Equal(c.want), relapse.Seen)
			if c.want == Suspected {
				stored := w.Suspect(relapse, noon)
				g.Expect(Weigh(relapse, stored, noon.Add(time.Second))).To(Equal(Suspected))
				g.Expect(Weigh(relapse, stored, noon.Add(confirmAfter))).To(Equal(Confirmed))
			}
		})
	}
}

func TestAFixThatCuredItsSubjectIsNotCalledUseless(t *testing.T) {
	g, rules := NewWithT(t), Rules{Timeout: time.Minute}
	judge := func(changes ...change) (bool, string) {
		checks := changed(changes).assess(noon)
		return SubjectUnwell(checks), rules.Judge(checks, Fix{At: noon}, noon.Add(time.Hour)).Message
	}
	unwell, message := judge(podUnready)
	g.Expect([]any{unwell, message}).To(HaveExactElements(true, ContainSubstring("did not bring recovery")))
	unwell, message = judge(readsSettings)
	g.Expect([]any{unwell, message}).To(HaveExactElements(false, ContainSubstring("has not been seen to end")))
}
