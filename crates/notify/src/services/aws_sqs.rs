//! Amazon SQS, in its JSON protocol: `GetQueueUrl`, then `SendMessage`.

use serde_json::{Map, Value, json};
use tidegate_api::analysis::Sigv4Config;
use tidegate_providers::{Aws, AwsService};

use super::job::without_blanks;
use super::{Failure, Job, Kind, Sent};
use crate::fields::Fields;

const SQS: AwsService = AwsService { name: "sqs", endpoint_variable: "AWS_ENDPOINT_URL_SQS" };

pub const KIND: Kind = Kind {
    name: "awssqs",
    settings: "queue account region endpointUrl key secret",
    block: "messageAttributes{} messageGroupId",
    send: |job| Box::pin(send(job)),
};

pub fn has_own_key(settings: Fields<'_>) -> bool {
    ["key", "secret"].iter().all(|setting| !settings.text(setting).trim().is_empty())
}

async fn send(job: Job<'_>) -> Sent {
    let name = Some(job.letter.recipient.clone()).filter(|name| !name.is_empty()).unwrap_or(job.settings.text("queue"));
    let question = json!({"QueueName": name, "QueueOwnerAWSAccountId": job.settings.text("account")});
    let queue = act(job, "GetQueueUrl", question).await?;
    let attribute = |(name, value)| (name, json!({"DataType": "String", "StringValue": value}));
    let attributes = job.block.map("messageAttributes").into_iter().filter(|(_, value)| !value.is_empty());
    let is_fifo = name.ends_with(".fifo");
    let message = json!({
        "QueueUrl": queue["QueueUrl"],
        "MessageBody": job.letter.text,
        // Consumers are used to Argo Rollouts' delay, which a FIFO queue refuses.
        "DelaySeconds": (!is_fifo).then_some(10),
        "MessageDeduplicationId": is_fifo.then_some(&job.letter.id),
        "MessageGroupId": job.block.text("messageGroupId"),
        "MessageAttributes": attributes.map(attribute).collect::<Map<_, _>>(),
    });
    act(job, "SendMessage", message).await.map(drop)
}

async fn act(job: Job<'_>, action: &str, input: Value) -> Result<Value, Failure> {
    let aws = job.service.aws.get_or_init(|| account(job));
    let endpoint = aws.endpoint(&SQS).await?;
    let mut call = job.post(endpoint.as_str(), &[])?.header("x-amz-target", &format!("AmazonSQS.{action}"))?;
    call.request.set_body("application/x-amz-json-1.0", without_blanks(input).to_string())?;
    let session = aws.sign(SQS.name, &Sigv4Config::default(), &mut call.request).await.map_err(Failure::passing)?;
    job.remember(&["token"], &session.unwrap_or_default(), super::TIMEOUT);
    // AWS throttles with status 400.
    call.answer().await.map_err(|failure| failure.passing_if(|it| it.message.contains("Throttl")))
}

fn account(job: Job<'_>) -> Aws {
    let mut variables = (*job.network.variables).clone();
    let mut own = vec![("region", "AWS_REGION"), ("endpointUrl", SQS.endpoint_variable)];
    if has_own_key(job.settings) {
        variables.retain(|name, _| name.ends_with("REGION") || name.starts_with("AWS_ENDPOINT_URL"));
        own.extend([("key", "AWS_ACCESS_KEY_ID"), ("secret", "AWS_SECRET_ACCESS_KEY")]);
    }
    let own = own.into_iter().map(|(setting, name)| (name.to_owned(), job.settings.text(setting).trim().to_owned()));
    variables.extend(own.filter(|(_, value)| !value.is_empty()));
    Aws::new(&job.network.http, variables)
}
