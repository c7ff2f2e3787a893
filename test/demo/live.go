package main

import (
	"context"
	"fmt"

	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/story"
)

// liveStage is the lab, where the pods and the alerts are real.
type liveStage struct {
	record    bool
	lab       *lab.Lab
	recording recording
}

func (s *liveStage) open(ctx context.Context) (_ *story.Cluster, err error) {
	fmt.Println()
	wrap("", "All of this is real: a kubelet runs the pods, Inquest is installed from its chart and image, and "+
		"the alert comes through kube-state-metrics, Prometheus and Alertmanager.")
	if s.lab, err = lab.Connect(ctx); err != nil {
		return nil, err
	}
	s.recording = recording{}
	return s.lab.Cluster, s.lab.Install(ctx, story.Namespace)
}

func (s *liveStage) reach(ctx context.Context, m moment) error {
	var scene frame
	if m == broken {
		bodies, err := s.lab.Tap.Await(ctx, story.Namespace, notifications)
		if err != nil {
			return err
		}
		scene.Notification = bodies[notifications-1]
	} else if err := s.lab.AwaitRollout(ctx, story.Checkout(story.Namespace)); err != nil {
		return err
	}
	if !s.record {
		return nil
	}
	if err := scene.capture(ctx, s.lab.Cluster); err != nil {
		return err
	}
	s.recording[m] = scene
	if m == restored {
		return s.recording.save()
	}
	return nil
}

func (s *liveStage) describe(ctx context.Context) string {
	if s.lab == nil {
		return ""
	}
	return s.lab.Describe(ctx)
}

// The lab has a network of its own.
func (*liveStage) console() string { return "" }

func (s *liveStage) close() error {
	if s.lab != nil {
		s.lab.Close()
	}
	return nil
}
