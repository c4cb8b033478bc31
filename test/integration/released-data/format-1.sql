BEGIN TRANSACTION;
CREATE TABLE activity (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    status TEXT NOT NULL,
    actor TEXT NOT NULL,
    agent_id TEXT,
    connection_id TEXT,
    connection_name TEXT,
    production INTEGER NOT NULL,
    tool_id TEXT,
    tool_name TEXT,
    revision INTEGER,
    duration_ms REAL,
    summary TEXT NOT NULL,
    arguments TEXT,
    details TEXT
  ) STRICT;
INSERT INTO "activity" VALUES(1,1798886606228,'change','Administrator',NULL,'d1fa2d79-b9f1-4b8f-a650-34cd716a26d5','billing',0,NULL,NULL,NULL,NULL,'Added the connection',NULL,NULL);
INSERT INTO "activity" VALUES(2,1798886606228,'change','Administrator',NULL,'69db8bfa-e542-4711-8f78-057bb8b8afe5','crm',1,NULL,NULL,NULL,NULL,'Added the connection',NULL,NULL);
INSERT INTO "activity" VALUES(3,1798886606229,'change','Administrator',NULL,'d1fa2d79-b9f1-4b8f-a650-34cd716a26d5','billing',0,'e2934cc3-32eb-4290-b796-97bc4f1edf35','ping',NULL,NULL,'Saved revision 1',NULL,NULL);
INSERT INTO "activity" VALUES(4,1798886606230,'change','Administrator',NULL,'d1fa2d79-b9f1-4b8f-a650-34cd716a26d5','billing',0,'e2934cc3-32eb-4290-b796-97bc4f1edf35','ping',NULL,NULL,'Published revision 1',NULL,NULL);
INSERT INTO "activity" VALUES(5,1798886606230,'change','Administrator',NULL,'d1fa2d79-b9f1-4b8f-a650-34cd716a26d5','billing',0,'e2934cc3-32eb-4290-b796-97bc4f1edf35','ping',NULL,NULL,'Set to allow',NULL,NULL);
INSERT INTO "activity" VALUES(6,1798886606867,'change','Administrator','036ca45c-abfa-45c7-836c-726bb8ef0e28',NULL,NULL,0,NULL,NULL,NULL,NULL,'Added the agent "Helper"',NULL,NULL);
CREATE TABLE activity_settled (up_to INTEGER NOT NULL) STRICT;
INSERT INTO "activity_settled" VALUES(0);
CREATE TABLE agents (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO "agents" VALUES('036ca45c-abfa-45c7-836c-726bb8ef0e28','{"id":"036ca45c-abfa-45c7-836c-726bb8ef0e28","version":1,"unverified":false,"createdAt":1798886606867,"revoked":false,"name":"Helper","connectionIds":["d1fa2d79-b9f1-4b8f-a650-34cd716a26d5"],"toolIds":[],"exceptions":{},"waitSeconds":45,"tokenHash":"d9b3aeac827648f524dda41b6f7e04881050a14397c119f2e55a25f2f4152cbc"}',X'0BF04ECD22E9262F2FD8DB0021E3978372E643BBBBC6B6029E4DBE5BA416B837');
CREATE TABLE connections (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO "connections" VALUES('d1fa2d79-b9f1-4b8f-a650-34cd716a26d5','{"id":"d1fa2d79-b9f1-4b8f-a650-34cd716a26d5","version":1,"key":"billing","settings":{"provider":"custom","production":false,"base_url":"https://billing.example/v1","tool_prefix":"","log_bodies":true,"account_alias":"billing","auth_type":"bearer","auth_options":null},"secret":"JVIxM9i5n+9ag13rhN8sjVSuf52rDF3NrpS916CE21RwMEXeu+ij5wcOA+UT7iZidExKaH5w","unverified":false}',X'592098267377FA55AB13B03381E6F0129AAC0D39118F01A1ECCD81F89E3985D6');
INSERT INTO "connections" VALUES('69db8bfa-e542-4711-8f78-057bb8b8afe5','{"id":"69db8bfa-e542-4711-8f78-057bb8b8afe5","version":1,"key":"crm","settings":{"provider":"sfdc proxy","production":true,"base_url":"https://crm.example","tool_prefix":"","log_bodies":true,"account_alias":"crm","auth_type":"api_key","auth_options":{"in":"query","name":"key"}},"secret":"YpzcLnsb6XGspCG3wvi1fZNInQ4L/KlN2pzfvy34+HGf2w20c28i5p3SxYQOJUuaRCI=","unverified":false}',X'B9F4853B360E426E8BE78DC1F1FEF90339DEB91307001482B7A4E2982BC0F6EE');
CREATE TABLE revisions (
    tool_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    saved_at INTEGER NOT NULL,
    seal BLOB NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (tool_id, number)
  ) STRICT;
INSERT INTO "revisions" VALUES('e2934cc3-32eb-4290-b796-97bc4f1edf35',1,1798886606229,X'16F4F917606B4F963771633BBB571865EB5C9F1B34DB1EE7B77538AA99C675DE','const tool = defineConnectionTool({ name: "ping", description: "Answers.", inputSchema: { type: "object", additionalProperties: false }, handler: () => "pong" });
');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE tools (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO "tools" VALUES('e2934cc3-32eb-4290-b796-97bc4f1edf35','{"id":"e2934cc3-32eb-4290-b796-97bc4f1edf35","version":3,"unverified":false,"connectionId":"d1fa2d79-b9f1-4b8f-a650-34cd716a26d5","kind":"code","archived":false,"published":{"definition":{"name":"ping","description":"Answers.","inputSchema":{"type":"object","additionalProperties":false},"readOnly":false},"program":{"code":"\"use strict\";\nconst tool = defineConnectionTool({ name: \"ping\", description: \"Answers.\", inputSchema: { type: \"object\", additionalProperties: false }, handler: () => \"pong\" });\n","sourceMap":"{\"version\":3,\"file\":\"module.js\",\"sourceRoot\":\"\",\"sources\":[\"module.ts\"],\"names\":[],\"mappings\":\";AAAA,MAAM,IAAI,GAAG,oBAAoB,CAAC,EAAE,IAAI,EAAE,MAAM,EAAE,WAAW,EAAE,UAAU,EAAE,WAAW,EAAE,EAAE,IAAI,EAAE,QAAQ,EAAE,oBAAoB,EAAE,KAAK,EAAE,EAAE,OAAO,EAAE,GAAG,EAAE,CAAC,MAAM,EAAE,CAAC,CAAC\"}"},"revision":1},"enabled":true,"permission":"allow","draftName":"ping","latestRevision":1}',X'3FE9E246F9594E56C4EE991F4EA7BB8A3B53BC5B9B9583F5CA5CD15E82DE8CB9');
CREATE TABLE unsaved_texts (
    id TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL,
    base_revision INTEGER NOT NULL,
    encrypted_text BLOB NOT NULL
  ) STRICT;
CREATE TABLE vault_slots (kind TEXT PRIMARY KEY, wrapped_key BLOB NOT NULL, details TEXT NOT NULL) STRICT;
INSERT INTO "vault_slots" VALUES('passphrase',X'E42A7CF62F1135F4B52A5EFB3399D8361B2D7B7BE747DEE72E1D69C5632C70E0A077025F60457468EC3ECF2BE68CEBD764EF5CB85B94DAAC29CC9E94','{"salt":"GxOKjXX7wNTJ3mwfnUY9rA==","N":131072,"r":8,"p":1}');
CREATE INDEX activity_by_connection ON activity (connection_id);
COMMIT;
PRAGMA user_version = 1;
