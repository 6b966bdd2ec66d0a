//! The admission policies of `deploy/policies`. All controllers share them, and not every cluster serves them.

use serde_json::Value;
use tidegate_cluster::{ApiPath, Client, Failure, JSON, Method};

use crate::desired::KEPT_FOR;
use crate::repair::metadata;

const GROUP: &str = "admissionregistration.k8s.io";
const VERSIONS: [&str; 2] = ["v1", "v1beta1"];
const FILES: [&str; 7] = [
    include_str!("../../../deploy/policies/approvers.yaml"),
    include_str!("../../../deploy/policies/names.yaml"),
    include_str!("../../../deploy/policies/workload-refs.yaml"),
    include_str!("../../../deploy/policies/hold.yaml"),
    include_str!("../../../deploy/policies/selectors.yaml"),
    include_str!("../../../deploy/policies/subsets.yaml"),
    include_str!("../../../deploy/policies/weights.yaml"),
];

fn objects() -> impl Iterator<Item = Value> {
    FILES.into_iter().flat_map(|file| serde_saphyr::from_multiple::<Value>(file).unwrap_or_default())
}

fn path(object: &Value, version: &str) -> ApiPath {
    let kind = object["kind"].as_str().unwrap_or_default().to_lowercase();
    let plural = kind.strip_suffix('y').map_or_else(|| format!("{kind}s"), |stem| format!("{stem}ies"));
    ApiPath::resource(GROUP, version, &plural, "").join(&metadata(object).name)
}

/// Leaves out those of a kind that the cluster does not serve.
pub async fn apply(client: &Client, field_manager: &str, kept_for: &str) -> Result<(), Failure> {
    for mut object in objects() {
        object["metadata"]["annotations"][KEPT_FOR] = kept_for.into();
        for version in VERSIONS {
            object["apiVersion"] = format!("{GROUP}/{version}").into();
            let path = path(&object, version).query("fieldManager", field_manager).query("force", "true");
            match client.send(Method::PATCH, &path, "application/apply-patch+yaml", object.to_string()).await {
                Ok(_) => break,
                Err(failure) if failure.is_not_found() => {}
                Err(failure) => return Err(failure),
            }
        }
    }
    Ok(())
}

/// Those that the operator has applied.
pub async fn remove(client: &Client) -> Result<(), Failure> {
    for path in objects().flat_map(|object| VERSIONS.map(|version| path(&object, version))) {
        let live = client.get(&path).await.ok().and_then(|text| serde_json::from_str(&text).ok());
        if live.is_some_and(|live| metadata(&live).annotation(KEPT_FOR).is_some()) {
            client.send(Method::DELETE, &path, JSON, String::new()).await?;
        }
    }
    Ok(())
}
