package tasks_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/tasks/inprocess"
)

func ExampleNew() {
	client, err := tasks.New(os.Getenv("AI_AGENT_API_URL"), tasks.WithCredential(os.Getenv("AI_AGENT_API_KEY")))
	if err != nil {
		log.Panic(err)
	}
	task, err := client.Execute(context.Background(), tasks.Request{
		Task:    "Why are orders slow?",
		TaskID:  "ticket 4711",
		Context: tasks.Context{Namespace: "shop", Constraints: tasks.Constraints{MaxExecutionTime: 120}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(task.TaskID, task.Status)
	// Output: ticket 4711 completed
}

func ExampleFromEnv() {
	client, err := tasks.FromEnv(tasks.WithNamespace("bank"))
	if err != nil {
		log.Panic(err)
	}
	_, err = client.Ask(context.Background(), "What is another team up to?")
	if refused, ok := errors.AsType[*tasks.Error](err); ok {
		fmt.Println(refused.StatusCode, refused.Code)
	}
	// Output: 403 FORBIDDEN
}

func ExampleClient_ExecuteBatch() {
	client, err := tasks.FromEnv(tasks.WithNamespace("shop"))
	if err != nil {
		log.Panic(err)
	}
	batch, err := client.ExecuteBatch(context.Background(), tasks.BatchRequest{
		Mode:  tasks.ModeSequential,
		Tasks: []tasks.Request{{Task: "Is the cart well?"}, {Task: "Is the search well?"}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(batch.Statistics.CompletedTasks, "of", batch.Statistics.TotalTasks)
	// Output: 2 of 2
}

// A program that has a kubeconfig needs no gateway.
func Example_inProcess() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	cluster, err := config.GetConfig()
	if err != nil {
		log.Panic(err)
	}
	client, err := inprocess.New(ctx, cluster, "shop")
	if err != nil {
		log.Panic(err)
	}
	task, err := client.Submit(ctx, tasks.Request{Task: "Is anything wrong?"})
	if err != nil {
		log.Panic(err)
	}
	for update, err := range client.Subscribe(ctx, task.TaskID) {
		if err != nil {
			log.Panic(err)
		}
		if update.Type == tasks.TaskCompleted {
			fmt.Println(update.Data.Status)
		}
	}
	// Output: completed
}
