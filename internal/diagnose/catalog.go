package diagnose

import "slices"

// Family is a group of causes, as the manual lists them.
type Family struct {
	Name   string
	Causes []Rule
	// clear says what was seen when none of the family's causes was found.
	clear string
	// needs are the sources without which the family cannot be ruled out.
	needs []string
}

// Rule registers one cause.
type Rule struct {
	Cause Cause
	// Meaning says when the cause applies.
	Meaning string
	// Subject says what a hypothesis names as the thing to change.
	Subject string
	// Advice lists next steps. A {placeholder} stands for a name; a step that lacks one is left out.
	Advice []string
	// Fallback marks a cause that yields to any narrower explanation of the same workload.
	Fallback bool

	find finder
}

// What Rule.Subject says most often.
const (
	theWorkload  = "the workload"
	theCaller    = "the caller"
	theNamespace = "the Namespace"
	theNode      = "the Node"
)

// Steps that many causes share.
const (
	readLog     = "Read the log: kubectl logs {pod} -n {namespace} -c {container}"
	readLastLog = "Read the failed run's log: kubectl logs {pod} -n {namespace} -c {container} --previous"
	describePod = "See the pod's events: kubectl describe pod {pod} -n {namespace}"
	editCommand = "kubectl edit {workload} -n {namespace}"
)

// Families lists every cause that Diagnose can name.
func Families() []Family {
	return slices.Clone(families)
}

var families = []Family{
	admissionFamily, schedulingFamily, storageFamily, imageFamily, startupFamily, probeFamily,
	runningFamily, changeFamily, routingFamily, dependencyFamily, nodeFamily,
}

// A finder looks for one cause everywhere in a scene.
type finder func(*scene) []*finding

func each[T any](list func(*scene) []T, check func(*scene, T) *finding) finder {
	return func(s *scene) []*finding {
		var found []*finding
		for _, item := range list(s) {
			if f := check(s, item); f != nil {
				found = append(found, f)
			}
		}
		return found
	}
}

func eachWorkload(check func(*scene, *workload) *finding) finder {
	return each(func(s *scene) []*workload { return s.workloads }, check)
}

// eachPod gives each workload the finding of its first pod that has one: replicas fail alike.
func eachPod(check func(*scene, *pod) *finding) finder {
	return eachWorkload(func(s *scene, w *workload) *finding {
		return firstOf(s, w.suspects, check)
	})
}

func eachContainer(check func(*scene, *container) *finding) finder {
	return eachPod(func(s *scene, p *pod) *finding {
		return firstOf(s, p.containers, check)
	})
}

func firstOf[T any](s *scene, items []T, check func(*scene, T) *finding) *finding {
	for _, item := range items {
		if f := check(s, item); f != nil {
			return f
		}
	}
	return nil
}

func either(finders ...finder) finder {
	return func(s *scene) []*finding {
		var found []*finding
		for _, find := range finders {
			found = append(found, find(s)...)
		}
		return found
	}
}
