const under = (start, rests) => rests.split(/\s+/).map((rest) => `${start}/${rest}`);

/** An example of each path that a built-in provider refuses outright. */
export const REFUSED_PATHS = {
  salesforce: [
    ...under(
      "/services/data/v68.0",
      `composite composite/batch composite/graph connect/batch tooling/executeAnonymous tooling
       sobjects/User/005000000000001/password sobjects/SelfServiceUser/035000000000001/password
       named-credentials/credential apps/oauth/credentials jobs/ingest metadata/deployRequest graphql`,
    ),
    ...under(
      "",
      "services/oauth2/token services/oauth2/singleaccess secur/frontdoor.jsp id/00D/005 services/Soap/u/68.0",
    ),
  ],
  hubspot: under(
    "",
    `oauth/2026-09/token marketing/v3/transactional/smtp-tokens marketing/transactional/2026-09/smtp-tokens/1/password-reset
     visitor-identification/v3/tokens/create files/v3/files/1/signed-url crm/exports/2026-09/export/async
     crm/v3/exports/export/async settings/v3/users webhooks/v3/1/settings app-webhooks/2026-09/1 automation/v4/flows
     crm/extensions/calling crm/v3/extensions/cards localdevauth/v1/auth/refresh
     crm/objects/2026-09/contacts/gdpr-delete crm/v3/objects/contacts/gdpr-delete`,
  ),
  "oracle-fusion": [
    ...under(
      "",
      `fscmRestApi/tokenrelay fscmRestApi/anticsrf crmRestApi/biResources/logon fscmRestApi/resources/11.13.18.05
       crmRestApi/resources/latest hcmRestApi/resources/11.13.18.05/workers api/boss/data xmlpserver/services ess/rest`,
    ),
    ...under(
      "/fscmRestApi/resources/11.13.18.05",
      `erpintegrations analytics externalBankAccounts cashBankAccounts invoices/action invoices/action/cancelInvoice
       invoices/1/child/attachments/2/enclosure/FileContents`,
    ),
  ],
  zendesk: [
    ...under("", "oauth/tokens oauth2/chat/token access/jwt proxy/to/x api/services/zis"),
    ...under(
      "/api/v2",
      `oauth/tokens chat/oauth/clients sessions users/1/sessions users/me/session users/me/session/renew
       users/me/logout users/logout_many users/1/password users/1/identities targets target_failures webhooks
       triggers automations apps api_tokens help_center/integration/token`,
    ),
  ],
};

export function spellingsOf(path) {
  const encoded = path.replaceAll(/[^/]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
  return [path, path.toUpperCase(), path.toLowerCase(), encoded, `${path}.json`, `${path}/`, `${encoded}%2Ejson/`];
}
