openapi: 3.1.0
info:
  title: Inquest task API
  version: v1
  description: A task is an Investigation with a free question. What is not known is left out of every answer.
security:
  - bearer: []
paths:
  /api/v1/tasks:
    post:
      operationId: executeTask
      summary: Start a task, and wait for its end. A task_id that the namespace already has starts nothing, and gives that task.
      parameters: [{$ref: "#/components/parameters/Prefer"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        "202": {$ref: "#/components/responses/Task"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408":
          description: The task ran out of time, or is still in the queue.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "502":
          description: The model failed or spent a budget, so the question has no answer. The result is what the rules found.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listTasks
      summary: List the tasks that the caller may list, newest first, without their steps, details and artifacts.
      parameters:
        - {$ref: "#/components/parameters/Namespace"}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
        - {name: page_token, in: query, description: The previous page's next_page_token., schema: {type: string}}
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/List"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/batch:
    post:
      operationId: executeBatch
      summary: Start several tasks, and wait until all have ended. If one is invalid, none starts.
      parameters: [{$ref: "#/components/parameters/Prefer"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BatchRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "202": {$ref: "#/components/responses/Batch"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task_id}:
    parameters: [{$ref: "#/components/parameters/TaskID"}, {$ref: "#/components/parameters/Namespace"}]
    get:
      operationId: getTask
      summary: Read a task as it stands.
      responses:
        "200": {$ref: "#/components/responses/Task"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: cancelTask
      summary: Cancel a task, and with it any call to the model.
      responses:
        "204": {description: The task is cancelled.}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: The task has already ended in another way.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task_id}/artifacts/{name}:
    get:
      operationId: getArtifact
      summary: Read one of a task's files, whatever its size.
      parameters:
        - {$ref: "#/components/parameters/TaskID"}
        - {name: name, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Namespace"}
      responses:
        "200":
          description: The file.
          content: {application/json: {schema: {type: [object, array]}}, text/markdown: {schema: {type: string}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/incidents:
    get:
      operationId: listIncidents
      summary: List all Investigations, whoever started them, the most urgent first.
      parameters:
        - {$ref: "#/components/parameters/Namespace"}
        - {name: open, in: query, description: Leaves out those with nothing left to do., schema: {type: boolean}}
        - {name: page_token, in: query, description: The previous page's next_page_token., schema: {type: string}}
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/IncidentList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/incidents/{name}:
    get:
      operationId: getIncident
      summary: Read an incident, with its Notes.
      parameters:
        - {name: name, in: path, required: true, description: The name of the Investigation., schema: {type: string}}
        - {$ref: "#/components/parameters/Namespace"}
      responses:
        "200":
          description: The incident.
          content: {application/json: {schema: {$ref: "#/components/schemas/Incident"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/incidents/{name}/notes:
    post:
      operationId: addNote
      summary: Take, annotate, close, reopen or correct an incident, in the caller's name. It needs a Kubernetes token.
      parameters:
        - {name: name, in: path, required: true, description: The name of the Investigation., schema: {type: string}}
        - {$ref: "#/components/parameters/Namespace"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NoteRequest"}}}
      responses:
        "200":
          description: The incident, as the Note has left it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Incident"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/incidents/{name}/rule:
    get:
      operationId: draftRule
      summary: Write a first DiagnosisRule from an incident. It stores nothing.
      parameters:
        - {name: name, in: path, required: true, description: The name of the Investigation., schema: {type: string}}
        - {$ref: "#/components/parameters/Namespace"}
        - {name: line, in: query, description: Starts from the stored log line that holds this text., schema: {type: string}}
      responses:
        "200":
          description: The rule, ready to apply.
          content: {application/json: {schema: {type: object}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/report:
    get:
      operationId: getReport
      summary: Sum up a shift or a month.
      parameters:
        - {$ref: "#/components/parameters/Namespace"}
        - {name: since, in: query, description: "Such as 12h, 30d or a time in RFC 3339.", schema: {type: string, default: 720h}}
      responses:
        "200":
          description: The report.
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/rules:
    get:
      operationId: listRules
      summary: List the DiagnosisRules in force, as inquest rules list -o json does.
      parameters:
        - {$ref: "#/components/parameters/Namespace"}
      responses:
        "200":
          description: The rules.
          content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {type: object}}}}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/rules/test:
    post:
      operationId: testRules
      summary: Compile up to 20 DiagnosisRules, and run their examples. It stores nothing.
      requestBody:
        required: true
        content: {application/yaml: {schema: {type: string, maxLength: 65536}}}
      responses:
        "200":
          description: A result for each rule, as from inquest rules test -o json.
          content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {type: object}}}}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      operationId: getStatus
      summary: Describe the service. It counts the stored tasks that the caller may list.
      parameters: [{$ref: "#/components/parameters/Namespace"}]
      responses:
        "200":
          description: The status.
          content: {application/json: {schema: {$ref: "#/components/schemas/ServiceStatus"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/metrics:
    get:
      operationId: getMetrics
      summary: Give figures over the stored tasks that the caller may list.
      parameters: [{$ref: "#/components/parameters/Namespace"}]
      responses:
        "200":
          description: The figures.
          content: {application/json: {schema: {$ref: "#/components/schemas/Metrics"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tools:
    get:
      operationId: listTools
      summary: List the tools that this install can give a model.
      responses:
        "200":
          description: The tools.
          content: {application/json: {schema: {$ref: "#/components/schemas/ToolList"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.json:
    get:
      operationId: getOpenAPI
      summary: Give this document.
      responses:
        "200":
          description: This document.
          content: {application/json: {schema: {type: object}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /ws/tasks/{task_id}:
    get:
      operationId: subscribeToTask
      summary: Open a WebSocket of live updates. Each frame is a Message, and the server closes after TaskCompleted or TaskFailed.
      parameters: [{$ref: "#/components/parameters/TaskID"}, {$ref: "#/components/parameters/Namespace"}]
      responses:
        "101": {description: The socket is open.}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: An API key or a Kubernetes token.}
  parameters:
    TaskID: {name: task_id, in: path, required: true, schema: {type: string}}
    Namespace:
      name: namespace
      in: query
      description: Looks in this namespace alone. An id needs it only if the caller can read that id in several.
      schema: {type: string}
    Prefer: {name: Prefer, in: header, description: "With respond-async the answer is 202, at once.", schema: {type: string}}
  responses:
    Task:
      description: The task.
      content: {application/json: {schema: {$ref: "#/components/schemas/Response"}}}
    Batch:
      description: The tasks, in the order of the request.
      content: {application/json: {schema: {$ref: "#/components/schemas/BatchResponse"}}}
    Invalid:
      description: The request is not valid.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The credential is missing or not valid.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The caller may not do this.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such task, file or namespace that the caller may read.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is larger than 1 MiB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    RateLimited:
      description: The caller sends too fast, or has too much open. See Retry-After.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: The service is at capacity, or stopping. See Retry-After.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Error:
      description: Any other failure.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Status: {type: string, enum: [queued, running, completed, failed, cancelled, timeout]}
    Request:
      type: object
      additionalProperties: false
      required: [task]
      properties:
        task: {type: string, minLength: 1, maxLength: 16384, description: The question.}
        task_id: {type: string, maxLength: 1024, description: "Any text. One is made up when it is left out."}
        context: {$ref: "#/components/schemas/Context"}
        priority: {type: string, enum: [low, normal, high, critical]}
        metadata: {type: object, description: "Given back with the task, redacted. At most 8 KiB."}
    Context:
      type: object
      additionalProperties: false
      properties:
        namespace: {type: string, description: "The operator's when left out."}
        working_directory: {type: string, maxLength: 256, description: "Within the sandbox's scratch folder."}
        environment: {type: object, maxProperties: 32, additionalProperties: {type: string, maxLength: 256}}
        tools: {type: array, items: {type: string}, maxItems: 64, description: "If there are any, the only tools that the model may call."}
        constraints: {$ref: "#/components/schemas/Constraints"}
    Constraints:
      type: object
      additionalProperties: false
      properties:
        max_execution_time: {type: integer, minimum: 0, description: "Seconds, once the task runs."}
        max_steps: {type: integer, minimum: 0, description: "Turns of the model."}
        allowed_paths: {type: array, items: {type: string}, maxItems: 32}
        forbidden_operations: {type: array, items: {type: string}, maxItems: 32}
    Response:
      type: object
      required: [task_id, namespace, investigation, status, created_at]
      properties:
        task_id: {type: string}
        namespace: {type: string}
        investigation: {type: string, description: "The name of the Investigation behind the task."}
        status: {$ref: "#/components/schemas/Status"}
        result: {$ref: "#/components/schemas/Result"}
        plan: {$ref: "#/components/schemas/Plan"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        metrics: {$ref: "#/components/schemas/TaskMetrics"}
        error: {$ref: "#/components/schemas/Error"}
        metadata: {type: object}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time}
        completed_at: {type: string, format: date-time}
    Result:
      type: object
      required: [success, outcome, summary, execution_time]
      properties:
        success: {type: boolean, description: "False when the outcome is inconclusive, or the model did not answer."}
        warnings: {type: array, items: {type: string}, description: "Tools that this install lacks, and evidence that reads as orders to a model."}
        outcome: {type: string, enum: [diagnosed, inconclusive, healthy]}
        found_by: {type: string, enum: [rules, model]}
        cause: {type: string}
        summary: {type: string}
        details: {type: string}
        artifacts: {type: array, items: {$ref: "#/components/schemas/Artifact"}}
        execution_time: {type: integer, description: "Seconds."}
    Artifact:
      type: object
      required: [artifact_type, name, size, metadata]
      properties:
        artifact_type: {type: string, enum: [file, text, json, image, log, report, other]}
        name: {type: string}
        content: {type: string, description: "Left out above 32 KiB."}
        size: {type: integer}
        metadata: {type: object, additionalProperties: {type: string}, description: "The media_type, and the path to fetch."}
    Plan:
      type: object
      required: [understanding, approach, complexity, estimated_steps, created_at]
      properties:
        understanding: {type: string}
        approach: {type: string}
        complexity: {type: string, enum: [simple, moderate, complex], description: "By the model's tool calls so far, besides those that report or conclude: none, up to five, or more or a subagent."}
        estimated_steps: {type: integer, description: "The steps so far, and the conclusion if that is still to come."}
        requirements: {type: array, items: {type: string}, description: "The tools that the model has called."}
        created_at: {type: string, format: date-time}
    Step:
      type: object
      required: [step_number, step_type, description, status, timestamp]
      properties:
        step_number: {type: integer}
        step_type: {type: string, enum: [analysis, planning, tool_use, execution, verification, completion]}
        description: {type: string}
        input: {type: object}
        output: {type: object}
        status: {type: string, enum: [pending, running, completed, failed, skipped]}
        error: {type: string}
        execution_time_ms: {type: integer}
        timestamp: {type: string, format: date-time}
    TaskMetrics:
      type: object
      required: [total_execution_time, steps_executed, tools_used]
      properties:
        total_execution_time: {type: integer, description: "Seconds."}
        planning_time_ms: {type: integer, description: "How long it took to read the evidence and apply the rules."}
        execution_time_ms: {type: integer, description: "How long the model worked after that: 0 with no model, and left out if it was cut short."}
        steps_executed: {type: integer}
        tools_used: {type: integer}
        custom_metrics: {type: object, additionalProperties: {type: number}}
    Error:
      type: object
      required: [code, message, timestamp]
      properties:
        code: {type: string}
        message: {type: string}
        details: {type: string}
        task_id: {type: string, description: "Set when the task was started."}
        result: {$ref: "#/components/schemas/Result"}
        timestamp: {type: string, format: date-time}
    BatchRequest:
      type: object
      additionalProperties: false
      required: [tasks]
      properties:
        tasks: {type: array, items: {$ref: "#/components/schemas/Request"}, minItems: 1, maxItems: 50}
        mode: {type: string, enum: [parallel, sequential], default: parallel}
        continue_on_error: {type: boolean, description: "Without it, a task that fails cancels those that have not ended."}
    BatchResponse:
      type: object
      required: [batch_id, responses, statistics]
      properties:
        batch_id: {type: string}
        responses: {type: array, items: {$ref: "#/components/schemas/Response"}}
        statistics: {$ref: "#/components/schemas/BatchStatistics"}
    BatchStatistics:
      type: object
      required: [total_tasks, completed_tasks, failed_tasks, total_execution_time, average_execution_time]
      properties:
        total_tasks: {type: integer}
        completed_tasks: {type: integer}
        failed_tasks: {type: integer, description: "Failed, cancelled or out of time."}
        total_execution_time: {type: integer, description: "Seconds from the first start to the last end."}
        average_execution_time: {type: number}
    List:
      type: object
      required: [tasks, total]
      properties:
        tasks: {type: array, items: {$ref: "#/components/schemas/Response"}}
        total: {type: integer}
        next_page_token: {type: string}
    Incident:
      type: object
      description: "Incident is any Investigation, whoever started it, as the person on call sees it."
      required: [namespace, name, title, state, open, severity, summary, opened_at, changed_at]
      properties:
        cluster: {type: string}
        namespace: {type: string}
        name: {type: string}
        title: {type: string}
        state: {type: string}
        open: {type: boolean}
        severity: {type: string}
        cause: {type: string}
        summary: {type: string}
        owner: {type: string}
        last_action: {type: string}
        opened_at: {type: string, format: date-time}
        changed_at: {type: string, format: date-time}
        recurrence: {type: string}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
    IncidentList:
      type: object
      description: "IncidentList is a page of incidents, the most urgent first."
      required: [incidents, total]
      properties:
        incidents: {type: array, items: {$ref: "#/components/schemas/Incident"}}
        total: {type: integer}
        next_page_token: {type: string}
    Note:
      type: object
      description: "Note is a person's word on an incident."
      required: [type, author, created_at]
      properties:
        type: {type: string}
        author: {type: string}
        text: {type: string}
        cause: {type: string}
        created_at: {type: string, format: date-time}
    NoteRequest:
      type: object
      description: "NoteRequest adds a Note in the caller's name, which needs a Kubernetes token."
      required: [type]
      properties:
        type: {type: string, enum: [ack, note, close, reopen, correction]}
        text: {type: string}
        cause: {type: string}
    Report:
      type: object
      description: "Report sums up the incidents that were opened in a stretch of time."
      required: [since, until, incidents, duplicates, by_state, by_cause, by_team, by_cluster, over_time, time_to_diagnose, time_to_approve, time_to_recover, recurring, noisy_alerts, answers, corrections, still_open, action_items]
      properties:
        since: {type: string, format: date-time}
        until: {type: string, format: date-time}
        incidents: {type: integer}
        duplicates: {type: integer}
        by_state: {type: array, items: {$ref: "#/components/schemas/Count"}}
        by_cause: {type: array, items: {$ref: "#/components/schemas/Count"}}
        by_team: {type: array, items: {$ref: "#/components/schemas/Count"}}
        by_cluster: {type: array, items: {$ref: "#/components/schemas/Count"}}
        over_time: {type: array, items: {$ref: "#/components/schemas/Bucket"}}
        time_to_diagnose: {$ref: "#/components/schemas/Timing"}
        time_to_approve: {$ref: "#/components/schemas/Timing"}
        time_to_recover: {$ref: "#/components/schemas/Timing"}
        recurring: {type: array, items: {$ref: "#/components/schemas/RecurringFault"}}
        noisy_alerts: {type: array, items: {$ref: "#/components/schemas/NoisyAlert"}}
        answers: {type: integer}
        corrections: {type: array, items: {$ref: "#/components/schemas/Correction"}}
        still_open: {type: array, items: {$ref: "#/components/schemas/Incident"}}
        action_items: {type: array, items: {$ref: "#/components/schemas/ActionItem"}}
    Count:
      type: object
      description: "Count is how many incidents share something. Name is empty for those that have no cause, or no cluster's name."
      required: [name, count]
      properties:
        name: {type: string}
        words: {type: string}
        count: {type: integer}
    Bucket:
      type: object
      description: "Bucket counts the incidents that were opened in an hour, a day or a week, in UTC."
      required: [start, count]
      properties:
        start: {type: string, format: date-time}
        count: {type: integer}
    Timing:
      type: object
      description: "Timing says how long a stage took, for the incidents that went through it."
      required: [count, median_seconds, slowest_seconds]
      properties:
        count: {type: integer}
        median_seconds: {type: integer}
        slowest_seconds: {type: integer}
    RecurringFault:
      type: object
      description: "RecurringFault is one that came more than once."
      required: [namespace, title, subject, count]
      properties:
        cluster: {type: string}
        namespace: {type: string}
        title: {type: string}
        cause: {type: string}
        subject: {type: string}
        count: {type: integer}
        helped: {type: string}
    NoisyAlert:
      type: object
      description: "NoisyAlert is an alert that reported incidents in which nothing needed a person."
      required: [name, incidents, noise]
      properties:
        name: {type: string}
        incidents: {type: integer}
        noise: {type: integer}
    Correction:
      type: object
      description: "Correction is an answer that a person said was wrong."
      required: [namespace, investigation, was, cause]
      properties:
        cluster: {type: string}
        namespace: {type: string}
        investigation: {type: string}
        was: {type: string}
        cause: {type: string}
    ActionItem:
      type: object
      description: "ActionItem is one that a Postmortem has open."
      required: [namespace, postmortem, description]
      properties:
        cluster: {type: string}
        namespace: {type: string}
        postmortem: {type: string}
        description: {type: string}
        owner: {type: string}
    ServiceStatus:
      type: object
      required: [name, version, status, uptime_seconds, active_tasks, completed_tasks, failed_tasks, available_tools, system_metrics, last_updated]
      properties:
        name: {type: string}
        version: {type: string}
        status: {type: string}
        uptime_seconds: {type: integer}
        active_tasks: {type: integer}
        completed_tasks: {type: integer}
        failed_tasks: {type: integer}
        available_tools: {type: array, items: {type: string}}
        system_metrics: {$ref: "#/components/schemas/SystemMetrics"}
        last_updated: {type: string, format: date-time}
    Metrics:
      type: object
      required: [uptime_seconds, total_tasks, completed_tasks, failed_tasks, active_tasks, tool_usage, error_counts, system_metrics]
      properties:
        uptime_seconds: {type: integer}
        total_tasks: {type: integer}
        completed_tasks: {type: integer}
        failed_tasks: {type: integer}
        active_tasks: {type: integer}
        average_execution_time_seconds: {type: number}
        tool_usage: {type: object, additionalProperties: {type: integer}}
        error_counts: {type: object, additionalProperties: {type: integer}}
        system_metrics: {$ref: "#/components/schemas/SystemMetrics"}
    SystemMetrics:
      type: object
      properties:
        cpu_usage_percent: {type: number}
        memory_usage_mb: {type: number}
        disk_usage_mb: {type: number, description: "The space in use on the file system that has the replica's temporary folder."}
        network_io: {$ref: "#/components/schemas/NetworkIO"}
    NetworkIO:
      type: object
      description: "The traffic on the replica's own port, since it started."
      required: [bytes_received, bytes_sent, active_connections]
      properties:
        bytes_received: {type: integer}
        bytes_sent: {type: integer}
        active_connections: {type: integer}
    ToolList:
      type: object
      required: [tools]
      properties:
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
    Tool:
      type: object
      required: [name, description, parameters]
      properties:
        name: {type: string}
        description: {type: string}
        parameters: {type: array, items: {type: string}}
    Message:
      type: object
      required: [type, data]
      properties:
        type: {type: string, enum: [TaskUpdate, TaskProgress, TaskCompleted, TaskFailed]}
        data: {$ref: "#/components/schemas/MessageData"}
    MessageData:
      type: object
      required: [task_id, status]
      properties:
        task_id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        progress: {type: string, description: "What a running task is doing."}
        steps: {type: integer, description: "The model's turns so far."}
        result: {$ref: "#/components/schemas/Result"}
        error: {$ref: "#/components/schemas/Error"}
