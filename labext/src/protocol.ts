// scripts/make_docs.py makes this from kafka_lab/supervisor/protocol.py.

export interface ClusterStatus {
  running: boolean;
  phase: "down" | "fetching" | "starting" | "up";
  ended: string | null;
  bootstrap_servers: string | null;
  supervisor_pid: number | null;
  kafka: string | null;
  node_kind: string | null;
  nodes: NodeStatus[];
  rabbitmq: ServerStatus | null;
  prometheus_url: string | null;
  faults: FaultStatus[];
  holder: string | null;
  waiting: string[];
}

export interface PartitionSurvey {
  partition: number;
  leader: number | null;
  replicas: number[];
  isr: number[];
  end: number | null;
}

export interface TopicSurvey {
  name: string;
  origin: "learner" | "run" | "earlier-run" | "kafka";
  partitions: PartitionSurvey[];
}

export interface GroupSurvey {
  name: string;
  type: string;
  state: string;
  topics: string[];
  lag: number | null;
  without_commit: number;
}

export interface Survey {
  topics: TopicSurvey[];
  groups: GroupSurvey[] | null;
}

export interface NodeStatus {
  id: number;
  role: "broker" | "controller";
  state: "up" | "starting" | "down" | "frozen" | "isolated";
  pid: number | null;
  container?: string | null;
}

export interface ServerStatus {
  state: "up" | "starting" | "down" | "frozen" | "isolated";
  pid: number | null;
}

export interface FaultStatus {
  name: string;
  text: string;
}
