import type { AllowedPaths } from "../egress/policy.ts";
import {
  BASE_POLICY,
  type BuiltInProvider,
  errorFrom,
  USUAL_REPLY_HEADERS,
  USUAL_REQUEST_HEADERS,
} from "./provider.ts";

const FINANCIALS = `invoices invoiceHolds payablesPayments paymentProcessRequests payablesPaymentTerms
  receivablesInvoices receivablesCreditMemos receivablesAdjustments standardReceipts
  receivablesCustomerAccountActivities receivablesCustomerAccountSiteActivities collectionsDelinquencies
  journalBatches ledgerBalances currencyRates ledgersLOV accountingPeriodStatusLOV accountCombinationsLOV
  legalEntitiesLOV finBusinessUnitsLOV cashExternalTransactions expenseReports`;

const SUPPLY_CHAIN = `suppliers purchaseOrders purchaseOrderSchedules purchaseOrderLifeCycleDetails
  purchaseRequisitions purchaseAgreements receivingReceiptRequests receivingTransactionsHistory inboundShipments
  itemsV2 itemCosts inventoryOnhandBalances onhandQuantityDetails inventoryReservations
  inventoryAccessibleOrganizations transferOrders salesOrdersForOrderHub shipments shipmentLines priceLists
  workOrders unitsOfMeasure`;

const CRM = `accounts contacts leads opportunities activities serviceRequests hubOrganizations hubPersons
  salesOrders salesTerritories resourceUsers subscriptionProducts fndStaticLookups subscriptions products households`;

function resources(title: string, api: string, names: string): AllowedPaths {
  return { title, methods: ["GET"], paths: [`/${api}/resources/{version}/${names.split(/\s+/).join("|")}/{record}`] };
}

const NEW_APPLICATION = "In the identity domain, add a confidential application under Integrated applications.";
const SCOPE_STEP = "Add your Fusion pod to it as a resource, and copy that resource's whole scope into Scopes here.";
const LABELS = { "auth_options.token_url": "Identity domain URL" };

export const ORACLE_FUSION: BuiltInProvider = {
  id: "oracle-fusion",
  title: "Oracle Fusion",
  names: /^oracle(?:fusion)?$/,
  vendorHosts: /\.fa\.[^.]+\.oraclecloud\.com$/,
  apiHosts: /^[a-z\d-]+\.fa\.[a-z\d-]+\.oraclecloud\.com$/,
  apiHostFor: (pasted) => (/^[^.]+\.fa\.[^.]+$/.test(pasted) ? `${pasted}.oraclecloud.com` : pasted),
  address: {
    label: "Pod",
    example: "abcd.fa.us2.oraclecloud.com",
    hint: "Or paste any link from Fusion. Tools can only read.",
  },

  policy: {
    ...BASE_POLICY,
    owner: "Oracle Fusion's",
    methods: ["GET"],
    placeholders: {
      version: /\/(?:11\.13\.18\.05(?::\d)?|latest)/,
      // Nothing, or a key (or `describe`) and any number of children. Lists of values could reach other resources.
      record: /(?:\/[^/]+(?:\/child\/[^/]+\/[^/]+)*(?:\/child\/[^/]+)?)?/,
    },
    isStrict: true,
    allowed: [
      resources("Financials", "fscmRestApi", FINANCIALS),
      resources("SCM and procurement", "fscmRestApi", SUPPLY_CHAIN),
      resources("CRM", "crmRestApi", CRM),
    ],
    refused: [
      { paths: ["/*/tokenrelay|anticsrf/**"], because: "gives out a token" },
      { paths: ["/crmRestApi/biResources/**"], because: "signs in to the analytics server, or runs SQL" },
      { paths: ["/*/resources/*"], because: "is where batches of further requests go" },
      {
        paths: ["/**/erpintegrations|analytics|externalBankAccounts|cashBankAccounts/**"],
        because: "gives stored documents, free queries or bank details",
      },
      { paths: ["/**/action|enclosure/**"], because: "runs a business action or gives binary content" },
      {
        paths: ["/hcmRestApi|api|xmlpserver|ess/**"],
        because: "holds personnel data, reports, jobs or another platform",
      },
    ],
    requestHeaders: [
      ...USUAL_REQUEST_HEADERS,
      "rest-framework-version",
      "accept-language",
      "if-none-match",
      "metadata-context",
    ],
    // Version 4 is the first with SQL-like filters, children as collections and errors as JSON all together.
    defaultHeaders: {
      accept: "application/json, application/vnd.oracle.adf.error+json",
      "rest-framework-version": "4",
    },
    replyHeaders: [...USUAL_REPLY_HEADERS, "rest-framework-version", "x-oracle-dms-ecid"],
    readError: errorFrom("o:errorDetails.detail"),
  },

  signIn: [
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      labels: LABELS,
      steps: [
        NEW_APPLICATION,
        "Allow the grants Authorization code and Refresh token, allow non-HTTPS URLs, and give it the callback URL below.",
        `${SCOPE_STEP} Add offline_access after it, to stay signed in.`,
      ],
    },
    {
      auth_type: "oauth2",
      grant: "jwt_bearer",
      title: "OAuth: JWT user assertion",
      labels: { ...LABELS, "auth_options.subject": "Fusion user name", "auth_options.key_id": "Certificate alias" },
      steps: [
        NEW_APPLICATION,
        "Allow the grant JWT assertion, make the client trusted, and import your key's certificate under an alias.",
        SCOPE_STEP,
      ],
    },
    {
      auth_type: "basic_auth",
      title: "User name and password (being retired)",
      steps: ["Oracle is reported to end this on 31 March 2027. Use a user with read-only roles, and move to OAuth."],
    },
    { auth_type: "bearer", title: "Access token (expires)", labels: { "token_input.token": "Access token" } },
  ],
  unusableGrants: {
    client_credentials: "Fusion rejects tokens that name no user. Use jwt_bearer for unattended sign-in.",
  },
  oauth: {
    authorizePath: "/oauth2/v1/authorize",
    tokenPath: "/oauth2/v1/token",
    signInHosts: /^[a-z\d-]+(?:\.[a-z\d-]+)?\.identity\.oraclecloud\.com$/,
    signInHostExample: "idcs-1234.identity.oraclecloud.com",
    callbackHost: "127.0.0.1",
    clientAuth: "basic",
    jwt: { audienceFor: () => "https://identity.oraclecloud.com/", signsClientToo: true },
  },

  test: {
    request: { path: "/fscmRestApi/resources/11.13.18.05/invoices", params: { limit: "1", onlyData: "true" } },
    identify: (_data, account) => account,
    forbidden: "Signed in, but this user has no role for invoices. Other resources may still work",
  },
};
