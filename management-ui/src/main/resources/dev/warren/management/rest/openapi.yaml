openapi: 3.0.3
info:
  title: Warren REST messaging
  version: '1'
  description: |
    Publish, consume and subscribe over HTTP, on any node's management port. A user needs the
    permissions that an AMQP client would, and no management tag.

    The values of `x-` headers are percent-encoded UTF-8. A message header NAME travels as
    `x-header-NAME`, in lower case, or in the JSON object `x-headers`.
servers:
  - url: /
security:
  - basic: []

paths:
  /messaging/{vhost}/exchanges/{name}/messages:
    post:
      operationId: publishToExchange
      summary: Publish to an exchange
      description: Needs write permission on the exchange. The default exchange is `amq.default`.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
        - name: routing_key
          in: query
          schema: { type: string, maxLength: 255, default: '' }
        - name: mandatory
          in: query
          description: Answer 409 if no queue is bound for the message
          schema: { type: boolean, default: false }
        - $ref: '#/components/parameters/MessageId'
        - $ref: '#/components/parameters/CorrelationId'
        - $ref: '#/components/parameters/ReplyTo'
        - $ref: '#/components/parameters/Type'
        - $ref: '#/components/parameters/AppId'
        - $ref: '#/components/parameters/UserId'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/Expiration'
        - $ref: '#/components/parameters/Priority'
        - $ref: '#/components/parameters/Timestamp'
        - $ref: '#/components/parameters/Persistent'
        - $ref: '#/components/parameters/Headers'
        - $ref: '#/components/parameters/HeaderId'
      requestBody: { $ref: '#/components/requestBodies/Message' }
      responses:
        '200': { $ref: '#/components/responses/Confirmed' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '408': { $ref: '#/components/responses/TooSlow' }
        '409': { $ref: '#/components/responses/Conflict' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '422': { $ref: '#/components/responses/ContractViolation' }
        '429': { $ref: '#/components/responses/TooMany' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/{vhost}/queues/{name}/messages:
    post:
      operationId: publishToQueue
      summary: Publish to one queue
      description: Needs write permission on the exchange `amq.default`.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
        - $ref: '#/components/parameters/MessageId'
        - $ref: '#/components/parameters/CorrelationId'
        - $ref: '#/components/parameters/ReplyTo'
        - $ref: '#/components/parameters/Type'
        - $ref: '#/components/parameters/AppId'
        - $ref: '#/components/parameters/UserId'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/Expiration'
        - $ref: '#/components/parameters/Priority'
        - $ref: '#/components/parameters/Timestamp'
        - $ref: '#/components/parameters/Persistent'
        - $ref: '#/components/parameters/Headers'
        - $ref: '#/components/parameters/HeaderId'
      requestBody: { $ref: '#/components/requestBodies/Message' }
      responses:
        '200': { $ref: '#/components/responses/Confirmed' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '408': { $ref: '#/components/responses/TooSlow' }
        '413': { $ref: '#/components/responses/TooLarge' }
        '422': { $ref: '#/components/responses/ContractViolation' }
        '429': { $ref: '#/components/responses/TooMany' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/{vhost}/queues/{name}/consume:
    post:
      operationId: consume
      summary: Take the next message
      description: Needs read permission on the queue.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
        - name: qos
          in: query
          required: true
          description: With 0 the message is removed before the answer. With 1 it must be acknowledged
          schema: { type: integer, enum: [0, 1] }
        - name: wait
          in: query
          description: Seconds to wait for a message. More than 60 counts as 60
          schema: { type: integer, minimum: 0, default: 0 }
        - name: timeout
          in: query
          description: Seconds after which an unacknowledged message returns to the queue
          schema: { type: integer, minimum: 1, maximum: 1800, default: 30 }
        - name: consumer
          in: query
          description: For streams only, and required there. The name resumes after its last ack
          schema: { type: string }
        - name: offset
          in: query
          description: >-
            For streams only. Where a new name starts: first, last, next,
            snapshot, an offset, an RFC 3339 time, or an interval such as 2h
          schema: { type: string, default: first }
      responses:
        '200':
          description: A message's body, with its content type
          headers:
            x-delivery-id: { description: With qos=1 only. Names the delivery in ack and nack, schema: { type: string } }
            x-redelivered: { description: Whether it may have been delivered before. Absent for a stream, schema: { type: boolean } }
            x-exchange: { description: Where it was published, schema: { type: string } }
            x-routing-key: { description: The key that it was published with, schema: { type: string } }
            x-key: { description: Its key if the queue has x-key-header, schema: { type: string } }
            x-headers-omitted: { description: How many message headers did not fit, schema: { type: integer } }
            x-message-id: { schema: { type: string } }
            x-correlation-id: { schema: { type: string } }
            x-reply-to: { schema: { type: string } }
            x-type: { schema: { type: string } }
            x-app-id: { schema: { type: string } }
            x-user-id: { schema: { type: string } }
            x-content-encoding: { schema: { type: string } }
            x-expiration: { schema: { type: integer, format: int64, minimum: 0 } }
            x-priority: { schema: { type: integer, minimum: 0, maximum: 255 } }
            x-timestamp: { schema: { type: integer, format: int64, minimum: 0 } }
            x-persistent: { schema: { type: boolean } }
            x-headers: { schema: { type: string } }
            x-header-id: { schema: { type: string } }
          content:
            '*/*':
              schema: { type: string, format: binary }
        '204':
          description: No message came in time
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '429': { $ref: '#/components/responses/TooMany' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/{vhost}/queues/{name}/messages/{id}/ack:
    post:
      operationId: ack
      summary: Acknowledge a delivery, through any node
      description: Needs read permission on the queue.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
        - $ref: '#/components/parameters/DeliveryId'
      responses:
        '204':
          description: The queue has committed the ack
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Gone' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/{vhost}/queues/{name}/messages/{id}/nack:
    post:
      operationId: nack
      summary: Release or reject a delivery, through any node
      description: Needs read permission on the queue.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
        - $ref: '#/components/parameters/DeliveryId'
        - name: requeue
          in: query
          description: With false the message is dead-lettered, or else dropped
          schema: { type: boolean, default: true }
      responses:
        '204':
          description: The queue has committed the nack
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Gone' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/{vhost}/queues/{name}/subscriptions:
    get:
      operationId: listSubscriptions
      summary: List a queue's subscriptions
      description: Needs read permission on the queue.
      parameters:
        - $ref: '#/components/parameters/Vhost'
        - $ref: '#/components/parameters/Name'
      responses:
        '200':
          description: Its bindings, sorted by exchange and topic
          content:
            application/json:
              schema:
                type: array
                items: { $ref: '#/components/schemas/Subscription' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }

  /messaging/{vhost}/queues/{name}/subscriptions/{topic}:
    description: Needs write permission on the queue, and read permission on the exchange and topic.
    parameters:
      - $ref: '#/components/parameters/Vhost'
      - $ref: '#/components/parameters/Name'
      - name: topic
        in: path
        required: true
        description: A binding key, such as employee.#
        schema: { type: string, maxLength: 255 }
      - name: exchange
        in: query
        schema: { type: string, default: amq.topic }
    put:
      operationId: subscribe
      summary: Subscribe a queue to a topic
      responses:
        '201':
          description: Subscribed
        '204':
          description: It was subscribed already
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '503': { $ref: '#/components/responses/Unavailable' }
    delete:
      operationId: unsubscribe
      summary: Unsubscribe a queue from a topic
      responses:
        '204':
          description: Unsubscribed
        '400': { $ref: '#/components/responses/BadRequest' }
        '401': { $ref: '#/components/responses/Unauthorized' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/Conflict' }
        '503': { $ref: '#/components/responses/Unavailable' }

  /messaging/openapi.yaml:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        '200':
          description: An OpenAPI document
          content:
            application/yaml:
              schema: { type: string }

components:
  securitySchemes:
    basic: { type: http, scheme: basic }

  parameters:
    Vhost:
      name: vhost
      in: path
      required: true
      description: The virtual host. Percent-encoded, / is %2F
      schema: { type: string }
    Name:
      name: name
      in: path
      required: true
      description: The queue or exchange
      schema: { type: string }
    DeliveryId:
      name: id
      in: path
      required: true
      description: The delivery's x-delivery-id
      schema: { type: string }
    MessageId:
      name: x-message-id
      in: header
      description: The message_id property
      schema: { type: string }
    CorrelationId:
      name: x-correlation-id
      in: header
      description: The correlation_id property
      schema: { type: string }
    ReplyTo:
      name: x-reply-to
      in: header
      description: The reply_to property
      schema: { type: string }
    Type:
      name: x-type
      in: header
      description: The type property
      schema: { type: string }
    AppId:
      name: x-app-id
      in: header
      description: The app_id property
      schema: { type: string }
    UserId:
      name: x-user-id
      in: header
      description: The user_id property, which must be the publisher's name
      schema: { type: string }
    ContentEncoding:
      name: x-content-encoding
      in: header
      description: The content_encoding property
      schema: { type: string }
    Expiration:
      name: x-expiration
      in: header
      description: Time to live in milliseconds
      schema: { type: integer, format: int64, minimum: 0 }
    Priority:
      name: x-priority
      in: header
      description: The priority property
      schema: { type: integer, minimum: 0, maximum: 255 }
    Timestamp:
      name: x-timestamp
      in: header
      description: Seconds since 1970
      schema: { type: integer, format: int64, minimum: 0 }
    Persistent:
      name: x-persistent
      in: header
      description: Whether the message outlives a restart in a durable queue
      schema: { type: boolean, default: true }
    Headers:
      name: x-headers
      in: header
      description: A JSON object of message headers that need their case or type kept
      schema: { type: string }
    HeaderId:
      name: x-header-id
      in: header
      description: The message header id. Any other is x-header-NAME likewise
      schema: { type: string }

  requestBodies:
    Message:
      description: Any bytes, or none. Content-Type becomes the message's content type
      content:
        '*/*':
          schema: { type: string, format: binary }

  responses:
    Confirmed:
      description: The broker has confirmed the message
      content:
        application/json:
          schema:
            type: object
            required: [routed]
            properties:
              routed:
                type: boolean
                description: False if no queue is bound for the message, which is then not kept
    BadRequest:
      description: A parameter or header is wrong
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    Unauthorized:
      description: The login is missing or wrong
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    Forbidden:
      description: A permission is missing, or another site's page sent the request
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    NotFound:
      description: No such virtual host, queue, exchange, subscription or delivery
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    TooSlow:
      description: The body arrived too slowly
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    Conflict:
      description: A mandatory message is unroutable, or the queue is exclusive to a connection
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    Gone:
      description: The delivery has been settled, or its message has gone back to the queue
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    TooLarge:
      description: The body is larger than max_message_size
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    ContractViolation:
      description: The message breaks a contract. The reason has the bad field's path
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    TooMany:
      description: A queue is full, or the user or node is at a limit
      headers:
        Retry-After: { description: Seconds to wait, schema: { type: integer } }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }
    Unavailable:
      description: An alarm, or a node that did not answer. The request may still take effect
      headers:
        Retry-After: { description: Seconds to wait, schema: { type: integer } }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Error' }

  schemas:
    Error:
      type: object
      required: [error, reason]
      properties:
        error: { type: string, example: not_found }
        reason: { type: string, example: no queue 'crm' in vhost '/' }
    Subscription:
      type: object
      required: [exchange, topic]
      properties:
        exchange: { type: string }
        topic: { type: string }
        arguments: { type: object, description: Those of a binding that has any }
