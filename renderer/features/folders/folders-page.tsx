import { useMutation } from "@tanstack/react-query";
import { Download, FolderOpen, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useStatus } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Page, PageBody, Section } from "../../ui/page.tsx";
import { ExportPreview } from "./export-preview.tsx";
import { ImportPreview } from "./import-preview.tsx";

const remembered = { path: "" };

/** Exports every connection to a folder, and loads such a folder back. */
export function FoldersPage(): ReactNode {
  const { shell } = useStatus();
  const [path, setTypedPath] = useState(remembered.path);
  const [importing, setImporting] = useState<{ path: string; attempt: number }>();
  const exporting = useMutation(api.folders.export.mutationOptions(SHOWS_OWN_ERROR));
  const previewing = useMutation(api.folders.previewExport.mutationOptions(SHOWS_OWN_ERROR));
  const resetExport = (): void => {
    previewing.reset();
    exporting.reset();
  };
  const setPath = (typed: string): void => {
    Object.assign(remembered, { path: typed });
    setTypedPath(typed);
    resetExport();
    setImporting(undefined);
  };
  const choose = useMutation(api.folders.choose.mutationOptions({ onSuccess: (chosen) => chosen && setPath(chosen) }));
  const startExport = (): void => {
    setImporting(undefined);
    exporting.reset();
    previewing.mutate(
      { path },
      // An export that only adds files needs no confirmation.
      { onSuccess: ({ changes, digest }) => changes.length === 0 && exporting.mutate({ path, force: false, digest }) },
    );
  };
  const startImport = (): void => {
    resetExport();
    setImporting({ path, attempt: (importing?.attempt ?? 0) + 1 });
  };
  const preview = exporting.isSuccess || exporting.isError ? undefined : previewing.data;
  const isExporting = previewing.isPending || exporting.isPending;
  const report = exporting.data;

  return (
    <Page title="Tools as files">
      <PageBody narrow>
        <Section
          title="Keep your tools in git"
          hint="An export has each connection with its tools and cases, and no secret. Tools from a folder arrive as drafts. For OpenAPI, Postman or curl, use Import an API."
        >
          <Form onSubmit={startImport} error={previewing.error ?? exporting.error} className="gap-3!">
            <div className="flex items-start gap-2">
              <TextField
                label="Folder"
                name="path"
                mono
                placeholder="~/my-tools"
                className="flex-1"
                value={path}
                onChange={setPath}
              />
              {shell === "desktop" && (
                <Button className="mt-6 h-8!" onClick={() => choose.mutate()}>
                  <FolderOpen /> Choose…
                </Button>
              )}
            </div>
            <div className="flex gap-2">
              <Button type="submit" disabled={path.trim() === ""}>
                <Download /> Preview import
              </Button>
              <Button disabled={path.trim() === ""} busy={isExporting} onClick={startExport}>
                {!isExporting && <Upload />} Export
              </Button>
            </div>
            <FormProblem />
          </Form>
        </Section>
        {preview && preview.changes.length > 0 && (
          <ExportPreview
            preview={preview}
            isExporting={exporting.isPending}
            onConfirm={() => exporting.mutate({ path, force: true, digest: preview.digest })}
            onCancel={resetExport}
          />
        )}
        {report && (
          <Notice tone="good">
            Exported {formatCount(report.connections, "connection")} and {formatCount(report.tools, "tool")}:{" "}
            {formatCount(report.written, "file")} written, {report.removed} removed.
            {report.remarks.map((remark, index) => (
              <span key={index} className="block text-muted">
                <InertText>{remark}</InertText>
              </span>
            ))}
          </Notice>
        )}
        {importing && (
          <ImportPreview key={importing.attempt} path={importing.path} onClose={() => setImporting(undefined)} />
        )}
      </PageBody>
    </Page>
  );
}
