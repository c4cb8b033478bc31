PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
INSERT INTO settings VALUES('retentionClock','1798896866292');
CREATE TABLE vault_slots (kind TEXT PRIMARY KEY, wrapped_key BLOB NOT NULL, details TEXT NOT NULL) STRICT;
INSERT INTO vault_slots VALUES('passphrase',X'33a41c94e218dabf65d3f69185f6fe7c926dba74fd7401d2fa9cae440bc1b8cc74f0170b3676fde049b7005c058892d0c995e99abf225717fef6c8f5','{"salt":"NSncLP679GizlgffDPaGTQ==","N":131072,"r":8,"p":1}');
CREATE TABLE connections (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO connections VALUES('e8663913-b110-4834-b9b5-748609fa2ff7','{"id":"e8663913-b110-4834-b9b5-748609fa2ff7","version":1,"key":"billing","settings":{"account_alias":"Billing","production":false,"provider":"custom","base_url":"https://billing.example.com","command":"","args":[],"auth_type":"bearer","auth_options":null,"proxy_url":"","ca_file":"","policy":{},"tool_prefix":"","log_bodies":true},"secret":"dUTV3V8jUwThkaL0Efa0wrCA7e1+W822JaUE/7O8jA0i4cEzskC7Xirv79Pqcu5CPnv68bMj","unverified":false}',X'af6f3a43f5026c1dc8873d1b5d71a38cead4082eb49534670648066a12e6e84d');
INSERT INTO connections VALUES('473b4051-1609-4d78-8382-ce4e686fc61c','{"id":"473b4051-1609-4d78-8382-ce4e686fc61c","version":1,"key":"crm","settings":{"account_alias":"CRM","production":false,"provider":"custom","base_url":"https://crm.example.com","command":"","args":[],"auth_type":"api_key","auth_options":{"in":"query","name":"key"},"proxy_url":"","ca_file":"","policy":{},"tool_prefix":"","log_bodies":true},"secret":"sdn0TQwo8RQPRnxwWFxgHTcNRclDVIvXUlDakOfhWEEIK7fcnxsQVCTszXZ5LtolT+w=","unverified":false}',X'beaff275ec8bb409ba99cdd6cb05e9888bcbf3b27d7f44a911daa4433ce9a939');
CREATE TABLE tools (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO tools VALUES('78561f53-25ca-49aa-b5e0-b6986b5851ee','{"id":"78561f53-25ca-49aa-b5e0-b6986b5851ee","version":3,"unverified":false,"connectionId":"e8663913-b110-4834-b9b5-748609fa2ff7","kind":"code","archived":false,"published":{"definition":{"name":"ping","description":"A tool for a test.","inputSchema":{"type":"object","properties":{},"required":[],"additionalProperties":false},"readOnly":false},"program":{"code":"\"use strict\";\nconst tool = defineConnectionTool({\n    name: \"ping\", description: \"A tool for a test.\",\n    inputSchema: { \"type\": \"object\", \"properties\": {}, \"required\": [], \"additionalProperties\": false },\n    handler: async (input, { connection: { http } }) => {\n        return \"pong\";\n    },\n});\n","sourceMap":"{\"version\":3,\"file\":\"module.js\",\"sourceRoot\":\"\",\"sources\":[\"module.ts\"],\"names\":[],\"mappings\":\";AAAA,MAAM,IAAI,GAAG,oBAAoB,CAAC;IAChC,IAAI,EAAE,MAAM,EAAE,WAAW,EAAE,oBAAoB;IAC/C,WAAW,EAAE,EAAC,MAAM,EAAC,QAAQ,EAAC,YAAY,EAAC,EAAE,EAAC,UAAU,EAAC,EAAE,EAAC,sBAAsB,EAAC,KAAK,EAAC;IACzF,OAAO,EAAE,KAAK,EAAE,KAAK,EAAE,EAAE,UAAU,EAAE,EAAE,IAAI,EAAE,EAAE,EAAE,EAAE;QACrD,OAAO,MAAM,CAAC;IACZ,CAAC;CACF,CAAC,CAAC\"}"},"revision":1},"enabled":true,"permission":"allow","askAt":"call","conditions":null,"draftName":"ping","draftDescription":"A tool for a test.","latestRevision":1}',X'd13fd2e8a57df5965edef45177872e2c4e1037b37ea3126599984cb6c5e6440a');
INSERT INTO tools VALUES('ecc93224-6cb8-4251-961b-1cc7b823f36d','{"id":"ecc93224-6cb8-4251-961b-1cc7b823f36d","version":3,"unverified":false,"connectionId":"473b4051-1609-4d78-8382-ce4e686fc61c","kind":"http","archived":false,"published":{"definition":{"name":"send","description":"send","inputSchema":{"type":"object","properties":{"amount":{"type":"number"}},"additionalProperties":false},"readOnly":false},"program":{"config":"{\"endpoint\":\"/refunds\",\"method\":\"POST\",\"headers\":{},\"timeout_ms\":10000,\"parameters\":[],\"body_type\":\"json\"}"},"revision":1},"enabled":true,"permission":"ask","askAt":"call","conditions":{"properties":{"amount":{"type":"number","maximum":50}},"required":["amount"]},"draftName":"send","draftDescription":"send","latestRevision":1}',X'169036334310813f77eb15e84df985f0f88e692031cd354a47e4ba7783f013c2');
CREATE TABLE agents (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
INSERT INTO agents VALUES('2f151c4e-7c21-4a05-b5b5-4ee201f4253c','{"id":"2f151c4e-7c21-4a05-b5b5-4ee201f4253c","version":1,"unverified":false,"createdAt":1798896866404,"revoked":false,"name":"Helper","connectionIds":["e8663913-b110-4834-b9b5-748609fa2ff7"],"toolIds":[],"exceptions":{},"waitSeconds":45,"callsPerMinute":null,"expiresAt":null,"tokenHash":"4266793fcb1e25f2e9db66e0428c6771b35623e2b26556d1170f134b3a8719eb"}',X'ac20accd33b7093b7927be9b3230e709911083988d24f267c4991d7f4ef9c006');
CREATE TABLE revisions (
    tool_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    saved_at INTEGER NOT NULL,
    seal BLOB NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (tool_id, number)
  ) STRICT;
INSERT INTO revisions VALUES('78561f53-25ca-49aa-b5e0-b6986b5851ee',1,1798896866254,X'8e0f1c440506d5b9853bf2af71824b7adb91e46371b68432bdbedc224f291707',replace('const tool = defineConnectionTool({\n  name: "ping", description: "A tool for a test.", \n  inputSchema: {"type":"object","properties":{},"required":[],"additionalProperties":false},\n  handler: async (input, { connection: { http } }) => {\nreturn "pong";\n  },\n});\n','\n',char(10)));
INSERT INTO revisions VALUES('ecc93224-6cb8-4251-961b-1cc7b823f36d',1,1798896866393,X'6b7a4d16c7e47174804969db5a4e82f4620df027b851a42a0ac066113d33221b',replace('{\n  "name": "send",\n  "config": {\n    "endpoint": "/refunds"\n  },\n  "input_schema": {\n    "properties": {\n      "amount": {\n        "type": "number"\n      }\n    }\n  }\n}','\n',char(10)));
CREATE TABLE unsaved_texts (
    id TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL,
    base_revision INTEGER NOT NULL,
    encrypted_text BLOB NOT NULL
  , kind TEXT NOT NULL DEFAULT 'code') STRICT;
INSERT INTO unsaved_texts VALUES('ecc93224-6cb8-4251-961b-1cc7b823f36d','473b4051-1609-4d78-8382-ce4e686fc61c',1,X'c7ba696d40e7e69d993b22c1935aca0a97710516f3ce3afdea2c3f8f4f0acedd9152','http');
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
INSERT INTO activity VALUES(1,1798896865296,'change','Administrator',NULL,'e8663913-b110-4834-b9b5-748609fa2ff7','Billing',0,NULL,NULL,NULL,NULL,'Added the connection',NULL,NULL);
INSERT INTO activity VALUES(2,1798896865299,'change','Administrator',NULL,'473b4051-1609-4d78-8382-ce4e686fc61c','CRM',0,NULL,NULL,NULL,NULL,'Added the connection',NULL,NULL);
INSERT INTO activity VALUES(3,1798896866255,'change','Administrator',NULL,'e8663913-b110-4834-b9b5-748609fa2ff7','Billing',0,'78561f53-25ca-49aa-b5e0-b6986b5851ee','ping',NULL,NULL,'Saved revision 1',NULL,NULL);
INSERT INTO activity VALUES(4,1798896866294,'change','Administrator',NULL,'e8663913-b110-4834-b9b5-748609fa2ff7','Billing',0,'78561f53-25ca-49aa-b5e0-b6986b5851ee','ping',NULL,NULL,'Published revision 1',NULL,NULL);
INSERT INTO activity VALUES(5,1798896866298,'change','Administrator',NULL,'e8663913-b110-4834-b9b5-748609fa2ff7','Billing',0,'78561f53-25ca-49aa-b5e0-b6986b5851ee','ping',NULL,NULL,'Set to allow',NULL,NULL);
INSERT INTO activity VALUES(6,1798896866393,'change','Administrator',NULL,'473b4051-1609-4d78-8382-ce4e686fc61c','CRM',0,'ecc93224-6cb8-4251-961b-1cc7b823f36d','send',NULL,NULL,'Saved revision 1',NULL,NULL);
INSERT INTO activity VALUES(7,1798896866397,'change','Administrator',NULL,'473b4051-1609-4d78-8382-ce4e686fc61c','CRM',0,'ecc93224-6cb8-4251-961b-1cc7b823f36d','send',NULL,NULL,'Published revision 1',NULL,NULL);
INSERT INTO activity VALUES(8,1798896866401,'change','Administrator',NULL,'473b4051-1609-4d78-8382-ce4e686fc61c','CRM',0,'ecc93224-6cb8-4251-961b-1cc7b823f36d','send',NULL,NULL,'Ask passes if {"properties":{"amount":{"type":"number","maximum":50}},"required":["amount"]}',NULL,NULL);
INSERT INTO activity VALUES(9,1798896866402,'change','Administrator',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'Changed the default proxy and CA',NULL,NULL);
INSERT INTO activity VALUES(10,1798896866405,'change','Administrator','2f151c4e-7c21-4a05-b5b5-4ee201f4253c',NULL,NULL,0,NULL,NULL,NULL,NULL,'Added the agent "Helper"',NULL,NULL);
INSERT INTO activity VALUES(11,1798896866509,'succeeded','Helper','2f151c4e-7c21-4a05-b5b5-4ee201f4253c','e8663913-b110-4834-b9b5-748609fa2ff7','Billing',0,'78561f53-25ca-49aa-b5e0-b6986b5851ee','ping',1,16.014599999999518331,'','{}','{"events":[{"at":1798896866510,"text":"Allow: set on the connection"}],"exchanges":[],"console":[],"result":"\"pong\""}');
INSERT INTO activity VALUES(12,1798915253201,'change','Administrator',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'Set the model to released-model at https://models.example.com/v1, with a new key',NULL,NULL);
CREATE TABLE activity_settled (up_to INTEGER NOT NULL, indexed_up_to INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO activity_settled VALUES(12,11);
CREATE TABLE named_secrets (name TEXT PRIMARY KEY, encrypted BLOB NOT NULL) STRICT;
INSERT INTO named_secrets VALUES('network defaults',X'92e79330aab999d95228f4fdead0868c622d010bfb1b4acc860b161a9a40a090977ba50573b5f4097b0e30a8e0f4e5d400ecc2ab507942f43eb3daef7d24851c98ae2abe09ee08c9128b133a7303885a9afce1b1ef5ee12531928d4f53ecfe1c228be85a9fe15b4ecb70469aa3c595ab07943abac272f964ee3f90dc5803e5ad3092ac1588ae4985c4e296de224ee038fb588d5bb40ea614aefda72a4d8f3a26799e426d2dd7192406508b44cb7a329c1f0697bc6dc63010d682f6fd32ed6d88');
INSERT INTO named_secrets VALUES('cases 78561f53-25ca-49aa-b5e0-b6986b5851ee',X'50ec641a59c68ad0b8a8c96a59ce0ee782d74092d04d11bd07afa7b234aeae2e816cd274db55ae7bd10ad6e095aa3de1ad049d7351594ab2d944637fcaba963ba51af906a6f346dd73fd666218fe695a06e5ad276b32bc6e209cb26ce8b5596db239e5f0c461911fb9176caa2f8923');
INSERT INTO named_secrets VALUES('model',X'e654def6863811fd9a1b5d42a6d7e6ac3e388485c9686498226a3e7e9397404cf7b56e9bde7963dd5ba1bb4838eca3adb7b5d81a57bb3a78262f297025737fb2789c4c81210ba7d5b9b461e2b03ac7a7f1f11c9a5d9b8f965973f2bbfbeda379f33fb604dd78c9232d07b2608dc766249ce5687686c8f9cf2ae577e4a116b32aaf9e97758062');
INSERT INTO named_secrets VALUES('model key',X'9a90d42bcb5690b3848f0ceb2eed2a28fb2915b80a47e69e0a7c64ae49baab2aeb9b7371dbdb341ed1c9f1777b7b921f');
CREATE TABLE sightings (agent_id TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT;
INSERT INTO sightings VALUES('2f151c4e-7c21-4a05-b5b5-4ee201f4253c',1798896866436);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','activity_search','activity_search',0,'CREATE VIRTUAL TABLE activity_search USING fts5 (
    words, facets, content = '''', contentless_delete = 1, tokenize = ''unicode61 remove_diacritics 2''
  )');
CREATE TABLE IF NOT EXISTS 'activity_search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO activity_search_data VALUES(1,X'0b461d');
INSERT INTO activity_search_data VALUES(10,X'00000001ff000001010200000201010101010000030201010202000008');
INSERT INTO activity_search_data VALUES(137438953473,X'0000011902303103020701056164646564010204010204030b6d696e6973747261746f72010202010202010202010762696c6c696e67010203020203010a636f6e6e656374696f6e0102060102060b20343733623430353131363039346437383833383263653465363836666336316302060101030b206538363633393133623131303438333462396235373438363039666132666637010601010302060101030202726d020203010470696e6703020401087265766973696f6e03020601057361766564030205020b74617475736368616e6765010601010201060101020106010102010374686501020501020502236f6f6c3738353631663533323563613439616162356530623639383662353835316565030601010404060d160f12272c07090d0a1c0b');
INSERT INTO activity_search_data VALUES(274877906945,X'000002ad0230310402070202070102070102353008020d010561646465640a0203030b6d696e6973747261746f72040202010202010202010202010202010202010202020467656e740a0205062032663135316334653763323134613035623562353465653230316634323533630a06010103010601010302046c6c6f7705020702056d6f756e740804090802026e640902070202736b080205010762696c6c696e6704020301020306020301026361090208020668616e67656409020302296f6e6e656374696f6e34373362343035313136303934643738383338326365346536383666633631630606010103010601010301060101030b2065383636333931336231313034383334623962353734383630396661326666370406010103010601010306060101040202726d060203010203010203010764656661756c74090205010668656c7065720a02060102020102696608020701076d6178696d756d08020c01066e756d62657208020b01067061737365730802060203696e6704020401020406020402036f6e670b02050209726f7065727469657308020804027879090206020875626c69736865640402050302050108726571756972656408020e0306766973696f6e040206020206010206010573617665640602050203656e64060204010204010204030174050205020b74617475736368616e6765040601010201060101020106010102010601010201060101020106010102010601010207097375636365656465640b06010102010374686509020401020402016f05020603226f6c373835363166353332356361343961616235653062363938366235383531656504060101040106010104060601010505206563633933323234366362383432353139363162316363376238323366333664060601010401060101040106010104020379706508020a040c070a22092c090b070712070b3a310d0c0e070c0b0b0e080e07100d110a0e0630100b063331');
CREATE TABLE IF NOT EXISTS 'activity_search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO activity_search_idx VALUES(1,X'',2);
INSERT INTO activity_search_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'activity_search_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO activity_search_docsize VALUES(1,X'0502',1);
INSERT INTO activity_search_docsize VALUES(2,X'0502',1);
INSERT INTO activity_search_docsize VALUES(3,X'0603',1);
INSERT INTO activity_search_docsize VALUES(4,X'0603',2);
INSERT INTO activity_search_docsize VALUES(5,X'0603',2);
INSERT INTO activity_search_docsize VALUES(6,X'0603',2);
INSERT INTO activity_search_docsize VALUES(7,X'0603',2);
INSERT INTO activity_search_docsize VALUES(8,X'0e03',2);
INSERT INTO activity_search_docsize VALUES(9,X'0701',2);
INSERT INTO activity_search_docsize VALUES(10,X'0502',2);
INSERT INTO activity_search_docsize VALUES(11,X'0404',2);
CREATE TABLE IF NOT EXISTS 'activity_search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO activity_search_config VALUES('automerge',0);
INSERT INTO activity_search_config VALUES('version',4);
CREATE TABLE activity_hours (
    hour INTEGER NOT NULL,
    tool_id TEXT NOT NULL,
    tool_name TEXT NOT NULL,
    calls INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    total_ms REAL NOT NULL,
    max_ms REAL NOT NULL,
    PRIMARY KEY (hour, tool_id)
  ) STRICT, WITHOUT ROWID;
INSERT INTO activity_hours VALUES(499693,'78561f53-25ca-49aa-b5e0-b6986b5851ee','ping',1,0,1,16.014599999999518331,16.014599999999518331);
CREATE TABLE unheard_writes (entry_id INTEGER PRIMARY KEY, repeat_key TEXT NOT NULL) STRICT;
CREATE INDEX activity_by_connection ON activity (connection_id);
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA user_version = 3;
